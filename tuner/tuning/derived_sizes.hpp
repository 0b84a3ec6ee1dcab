#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ocltune/problem/kernel_description.hpp"
#include "ocltune/problem/problem.hpp"

namespace ocltune {

/// The values to try for one of a problem's sizes, while the others keep theirs.
class DerivedSize {
 public:
  /// The size must be a positive integer. The arguments outlive it.
  DerivedSize(const Problem& problem, const KernelDescription& description,
              const DeviceInfo& device, std::string name, const Config& config,
              const Config& default_config);

  std::int64_t tuned() const { return tuned_; }
  Scope sizes_with(std::int64_t value) const;
  /// The same size, while the others have these values.
  DerivedSize beside(Scope others) const;
  /// Whether the constraints, the device and the problem's files allow the value.
  bool can_run(std::int64_t value) const;

  /// Values that can run, each a multiple of the one before, from a small one up to just below the
  /// tuned one. Whatever work-group, tile or constant is seen to divide that divides them all.
  std::vector<std::int64_t> smaller() const;
  /// Whether the value is also a multiple of what such numbers could make up together.
  bool holds_whole_blocks(std::int64_t value) const { return value % largest_block_ == 0; }
  /// Small multiples of the blocks that the kernel is likely to have, whether or not those divide
  /// the tuned value: one of the usual powers of two, and one of the numbers that are seen too.
  std::set<std::int64_t> common_blocks() const;
  /// A small prime that does not divide the tuned value.
  std::int64_t odd() const;
  /// Four times the tuned value, or less where that would take too much memory or time. An odd one
  /// is one more. `run_ms` is what the reference and the candidate take at the tuned size.
  std::optional<std::int64_t> larger(bool is_odd, double run_ms, double limit_ms,
                                     double limit_bytes) const;

 private:
  struct Demand {
    double bytes = 0;
    double work_items = 0;
  };

  Scope scope_at(std::int64_t value, const Config& config) const;
  std::optional<Demand> demand_at(std::int64_t value) const;
  void add_to_common_block(std::int64_t block);
  void find_blocks(const Config& config);
  bool may_outgrow_a_buffer() const;

  const Problem& problem_;
  const KernelDescription& description_;
  const DeviceInfo& device_;
  std::string name_;
  Scope others_;
  const Config& config_;
  const Config& default_config_;
  std::int64_t tuned_;
  /// Both divide the tuned value.
  std::int64_t block_ = 1;
  std::int64_t largest_block_ = 1;
  std::int64_t common_block_;
};

}  // namespace ocltune
