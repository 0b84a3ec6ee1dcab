#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "ocltune/draft/syntax/tree.hpp"
#include "ocltune/runtime/plan.hpp"

namespace ocltune::syntax {

/// What holds for every launch of a kernel.
struct LaunchFacts {
  std::size_t dimensions = 1;
  /// The work-group's size is stated, and is known before the launches start.
  bool has_group = false;
  /// The arguments whose memory no other argument reaches, by position.
  std::set<std::size_t> unshared;
  /// The text of each argument that is a constant.
  std::map<std::size_t, std::string> constants;
};

struct KernelVariants {
  enum class Merging {
    /// The launch stays as it is.
    none,
    /// A work-group keeps its items, and shrinks by the factors.
    within_group,
    /// Work-groups may have any size. The kernel takes the original range as further arguments.
    freely,
  };
  Merging merging = Merging::none;
  /// Merged items run together, and not just one after another.
  bool has_lockstep = false;
  bool has_barriers = false;
  bool can_unroll = false;
  bool can_swap = false;
  /// Only with the axes swapped do neighbouring items reach neighbouring elements.
  bool needs_swap = false;
  /// Those of the functions that it calls. See vector_math_level().
  std::set<int> vector_math_levels;
  /// About how many nodes the compiler gets for each row of items.
  std::size_t code_size = 0;
  /// Of each item's arrays and structs.
  std::size_t private_bytes = 0;
  /// The kernel NAME_variant. It reads the macros that merging.cl needs, and those that it defines.
  std::string code;
  /// For each kind of variant that is left out, the line that prevents it.
  std::vector<std::string> notes;
};

inline std::string variant_name(const std::string& kernel) {
  return kernel + GeneratedSource::kernel_suffix;
}

/// `taken` are names that no variable may have. Throws Error, naming the line, if it can have no
/// variant at all.
KernelVariants write_variants(const Program& program, const Function& kernel,
                              const LaunchFacts& facts, const std::set<std::string>& taken);

}  // namespace ocltune::syntax
