#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/problem/problem.hpp"

namespace ocltune {

/// How much a configuration does at some sizes.
struct Footprint {
  double bytes = 0;
  /// In the largest buffer.
  double elements = 0;
  /// In the largest launch.
  double work_items = 0;
  double work_groups = 0;
  /// The kernel that runs first, if it runs only once, and so sees nothing but the fills.
  std::string first_kernel;
};

/// Finds sizes at which a simulator, which is thousands of times slower than a CPU, can run a
/// configuration and still show its faults.
class SimulationSizes {
 public:
  /// `constants` are the device's properties with the tuned sizes.
  SimulationSizes(const Problem& problem, Scope constants, Config config);

  /// Nothing where the constraints exclude the sizes, or the launches cannot be made.
  std::optional<Footprint> footprint(const Scope& sizes) const;

  /// As small as leaves two work-groups, and two tiles for a kernel with barriers.
  Scope small() const;
  /// Smaller still, whatever that hides.
  Scope smallest() const;
  /// Larger, but with all of the tuned sizes' divisibility that a kernel is likely to rely on.
  Scope of_same_divisibility() const;

 private:
  enum class Aim { small, smallest, same_divisibility };

  Scope shrunk(Aim aim) const;
  Scope least_sizes(Aim aim) const;
  std::vector<std::int64_t> smaller_values(std::int64_t size, Aim aim) const;

  const Problem& problem_;
  Scope constants_;
  Config config_;
  /// The configuration's whole numbers above 1.
  std::vector<std::int64_t> factors_;
};

}  // namespace ocltune
