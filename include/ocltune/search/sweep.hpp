#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ocltune/search/strategy.hpp"
#include "ocltune/space/shape.hpp"

namespace ocltune {

/// Trials between refits of the model, unless the user says otherwise.
constexpr std::size_t usual_sweep_batch = 4;

/// The names of the sizes that differ among these.
std::vector<std::string> varying_sizes(const std::vector<Scope>& all);

/// Which configuration serves which sizes, also between the measured ones.
struct Dispatch {
  struct Case {
    SizeRanges serves;
    /// Unset for the default.
    std::optional<Config> config;
  };
  /// Any sizes lie in exactly one of them, and each holds at least one of the sweep's shapes.
  std::vector<Case> cases;

  const Case& case_of(const Scope& sizes) const;
};

/// What to measure next, and where.
struct SweepPick {
  std::size_t shape = 0;
  /// In that shape's space.
  Point point;
};

struct SweepSettings {
  std::uint64_t seed = 0;
  /// Under a time budget, cheap shapes get more of the trials, and stand in for the dear ones.
  bool weigh_cost = false;
  /// Otherwise there is no model: random configurations are measured, each at every shape.
  bool learns = true;
  /// Whether the rule must also suit other combinations of the shapes' sizes.
  bool serves_between = true;
  /// Where several sizes tell the shapes apart equally well, the rule names one of these.
  std::set<std::string> preferred_sizes;
  /// What is known at a shape before any trial, for the opening.
  std::function<SearchSettings(std::size_t shape)> hints_at;
};

/// One search over many shapes, with one model of configurations and sizes. Like a Strategy, it has
/// no clock and does no I/O.
class SweepSearch {
 public:
  /// There is a space for each shape. All have the same parameters, though not always the same
  /// values, and all shapes have the same sizes' names.
  SweepSearch(std::vector<Space> spaces, std::vector<Shape> shapes, const SweepSettings& settings);
  ~SweepSearch();

  /// Up to `count` picks that were neither given nor told before. None when nothing is left. They
  /// turn from exploring to confirming as `spent`, the share of the budget that is gone, nears 1.
  std::vector<SweepPick> ask(std::size_t count, double spent);
  /// The one of these shapes at which a configuration that is built already may gain the most, if
  /// it may gain at any.
  std::optional<SweepPick> ask_for(const Config& config, const std::vector<std::size_t>& shapes);
  /// Takes a pick that the caller has chosen. False if it was given or told before.
  bool claim(const SweepPick& pick);
  /// An observation's value must be a time, or another cost above zero.
  void tell(std::size_t shape, const Observation& observation);
  /// Lets the rule choose the default there. Its point is empty if it lies outside the space.
  void tell_default(std::size_t shape, const Observation& observation);

  /// A factor for the speed of a configuration, or else the default, at a shape. A negative one
  /// forbids it there.
  using Credit = std::function<double(std::size_t shape, const std::optional<Config>&)>;
  /// With at most `most_configs` configurations, of which the default is one. Each has run
  /// somewhere, and none is sent where it failed or is forbidden, unless nothing else is left.
  /// Unset while nothing has run.
  std::optional<Dispatch> dispatch(std::size_t most_configs, const Credit& credit = {});

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace ocltune
