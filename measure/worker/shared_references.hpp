#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "ocltune/measure/worker/messages.hpp"

namespace ocltune {

class CoordinatorLink;

/// What references gave, in this worker or in another on the same kind of device.
class SharedReferences {
 public:
  explicit SharedReferences(CoordinatorLink& link) : link_(link) {}

  /// The results that `key` stands for. `compute` is called only if no other worker has passed them
  /// on, and none is about to.
  ReferenceResults get(const std::string& key, const std::function<ReferenceResults()>& compute);
  /// Takes in another worker's.
  void receive(ReferenceResults results);

 private:
  std::optional<ReferenceResults> find(const std::string& key) const;

  CoordinatorLink& link_;
  std::vector<ReferenceResults> known_;
  std::size_t bytes_ = 0;
};

}  // namespace ocltune
