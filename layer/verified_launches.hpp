#pragma once

#include <string>
#include <vector>

#include "ocltune/layer/kernel.hpp"
#include "ocltune/runtime/best_entry.hpp"

namespace ocltune::layer {

/// The ranges and scalars at which the winner of a captured problem was verified.
class VerifiedLaunches {
 public:
  /// `layout` is the captured one. Throws Error for a captured launch that holds more than plain
  /// numbers and sizes.
  VerifiedLaunches(const BestEntry& entry, const Layout& layout);

  /// The sizes that a launch gives values to.
  const std::vector<std::string>& size_names() const { return size_names_; }

  /// Whether the launch is the captured one, but for those sizes. If so, `sizes` gets their values.
  /// The kernel must have the captured layout.
  bool matches(const Kernel& kernel, const Enqueue& call, std::vector<Value>& sizes) const;
  bool covers(const std::vector<Value>& sizes) const;
  /// Whether the rule of a sweep sends these sizes here, as far as a launch can tell.
  bool is_chosen_for(const std::vector<Value>& sizes) const;

 private:
  /// Where a number lies in a launch.
  struct Place {
    enum class Part { global, local, offset, argument, extents };
    Part part;
    /// The axis, or the argument.
    std::size_t index;
    std::size_t byte = 0;
  };
  struct Fixed {
    Place place;
    std::string bytes;
  };
  struct Changing {
    Place place;
    Scalar scalar;
    /// What the rule's case asks of it.
    SizeRange chosen_for;
  };

  void add(Place place, Scalar scalar, const Expression& number);
  void add_argument(const Plan& plan, std::size_t index);
  void add_extents(const CapturedLaunch& captured, const Layout& layout);
  void add_verified(const Scope& sizes);
  /// Null where the launch has not that many bytes there.
  static const char* find(Place place, std::size_t bytes, const Kernel& kernel,
                          const Enqueue& call);

  std::size_t dimensions_;
  std::vector<Fixed> fixed_;
  /// These two go together.
  std::vector<Changing> changing_;
  std::vector<std::string> size_names_;
  std::vector<std::vector<Value>> verified_;
  /// Empty unless the winner also holds between the verified values.
  std::vector<Value> lowest_;
  std::vector<Value> highest_;
};

}  // namespace ocltune::layer
