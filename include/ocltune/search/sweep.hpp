#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/models/observation.hpp"
#include "ocltune/space/shape.hpp"

namespace ocltune {

/// Which configuration serves which sizes, also between the measured ones: a decision tree.
struct Dispatch {
  struct Node {
    /// Empty for a leaf.
    std::string size;
    /// Sizes below this go to the first child, and the others to the second.
    double threshold = 0;
    std::vector<Node> children;
    /// A leaf's configuration.
    Point point;
  };
  Node root;

  const Point& choose(const Scope& sizes) const;

  /// A leaf, with the expression over sizes that leads to it.
  struct Case {
    std::string condition;
    Point point;
  };
  /// The conditions exclude one another, and one of them holds at any sizes.
  std::vector<Case> cases() const;
};

/// What to measure next, and where.
struct SweepPick {
  std::size_t shape = 0;
  Point point;
};

struct SweepSettings {
  std::uint64_t seed = 0;
  /// The picks turn from exploring to confirming as this many are approached.
  std::size_t planned_trials = 200;
  /// Whether a point may run at a shape. Unset: every valid point of the space may.
  std::function<bool(std::size_t shape, const Point&)> is_allowed;
};

/// One search over many shapes, with one model of configurations and sizes. Like a Strategy, it has
/// no clock and does no I/O.
class SweepSearch {
 public:
  SweepSearch(const Space& space, std::vector<Shape> shapes, SweepSettings settings);
  ~SweepSearch();

  /// Up to `count` picks that were neither given nor told before. None when nothing is left.
  std::vector<SweepPick> ask(std::size_t count);
  /// An observation's value must be a time, or another cost above zero.
  void tell(std::size_t shape, const Observation& observation);

  /// With at most `most_configs` configurations, each of which has run somewhere, and none sent to
  /// a shape at which it failed unless nothing else is left. Unset while nothing has run.
  std::optional<Dispatch> dispatch(std::size_t most_configs);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace ocltune
