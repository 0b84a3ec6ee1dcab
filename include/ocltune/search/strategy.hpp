#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ocltune/models/observation.hpp"
#include "ocltune/models/scores.hpp"
#include "ocltune/space/space.hpp"

namespace ocltune {

/// Trials of the same problem on one other device, size or version of the source.
using Prior = std::vector<Observation>;

/// What the trials of one kernel on one device say of the launches that are fast there. It speaks
/// of traits that all kernels have, such as the work-group's size, so it carries over to others.
struct Preference {
  /// As in DeviceInfo.
  std::string device_type;
  /// A part of the name of the device's platform. Empty for any platform.
  std::string platform;
  std::vector<float> weights;
};

/// Decides what to try next. A point is in flight from `ask` or `claim` until `tell` or `withdraw`.
class Strategy {
 public:
  virtual ~Strategy() = default;

  /// Up to `count` valid points, neither told nor in flight, the most promising first.
  /// None when there is nothing left to try.
  virtual std::vector<Point> ask(std::size_t count) = 0;
  /// Marks a point that the caller chose, such as the default, as in flight.
  virtual void claim(const Point& point) = 0;
  /// In any order, asked for or not. Telling a point again replaces what was told.
  virtual void tell(const Observation& observation) = 0;
  /// Takes the place of `tell` for an `ok` trial under several objectives or a requirement. The
  /// observation's value is the first objective's.
  virtual void tell_scores(const Observation& observation, const Scores& scores) {
    tell(scores.meets_requirements
             ? observation
             : Observation{observation.point, Status::too_slow, 0, observation.cost_ms});
  }
  /// Makes an unmeasured point available again.
  virtual void withdraw(const Point& point) = 0;
  /// Replaces the priors, when a search on another device has learnt more.
  virtual void advise(const std::vector<Prior>& /*priors*/) {}
  /// False if results never change what it asks for. It is then asked for many points at once.
  virtual bool learns() const { return true; }
};

struct SearchSettings {
  std::uint64_t seed = 0;
  /// The most similar first. Their points need not be valid in this space.
  std::vector<Prior> priors;
  /// Under a time budget, a cheap trial is worth more than a dear one.
  bool weigh_cost = false;
  /// The work-items in a point's work-group (0 if unknown). Unset: guessed from parameters' names.
  std::function<double(const Point&)> work_group_size;
  /// The same, along the first dimension only.
  std::function<double(const Point&)> work_group_width;
  /// There are several objectives or a requirement, so trials come through `tell_scores`.
  bool has_scores = false;
  /// How many times a work-item's share of axis 0 or 1 exceeds the least in the space (0 if
  /// unknown). Unset: guessed from parameters' names.
  std::function<double(const Point&, std::size_t axis)> work_per_item;
  /// As in DeviceInfo. Without a type, the space's work-groups suggest one.
  std::string device_type;
  std::string platform;
  /// What was learned from other kernels. Unset: what ocltune ships with.
  std::optional<std::vector<Preference>> preferences;
  /// The most trials that there will be, where that is known.
  std::optional<std::size_t> trial_budget;
  /// Whether the device is certain to refuse a point's launch. The model picks no such point.
  std::function<bool(const Point&)> is_refused;
};

std::vector<std::string> strategy_names();

/// `name` is "model", "random" or "exhaustive"; any other throws Error.
std::unique_ptr<Strategy> make_strategy(std::string_view name, const Space& space,
                                        const SearchSettings& settings);

}  // namespace ocltune
