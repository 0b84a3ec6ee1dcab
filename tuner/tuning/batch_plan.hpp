#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "ocltune/space/value.hpp"

namespace ocltune {

/// Shares the configurations that a strategy has asked for among the workers, so that each can
/// build its share as one program, and then measure it.
class BatchPlan {
 public:
  /// The index in `asked` of what a free worker should measure next: the next of its own share,
  /// else the first of a new share, else the last of another's.
  std::size_t choose(const std::vector<Config>& asked, std::size_t workers);
  /// The configuration that was just chosen, with the rest of its share. Empty for any other.
  std::vector<Config> share_from(const Config& config) const;
  /// Its worker is free again.
  void finish(const Config& config);

 private:
  struct Share {
    /// Unset while its worker is free.
    std::optional<Config> in_flight;
    std::deque<Config> waiting;
  };

  Share new_share(const std::vector<Config>& asked, std::size_t workers);

  std::vector<Share> shares_;
};

}  // namespace ocltune
