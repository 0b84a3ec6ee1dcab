#include "ocltune/tuner/tuning/launch_hints.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <unordered_map>

#include "ocltune/runtime/launches.hpp"
#include "ocltune/search/preferences.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/tuner/loop/search_loop.hpp"

namespace ocltune {
namespace {

constexpr std::size_t most_stored_preferences = 12;
constexpr std::size_t most_remembered_points = 20'000;
constexpr int range_samples = 100;

/// Of the launches whose shapes are tuned, the largest of each. 0 stands for unknown.
struct LaunchShape {
  double group_size = 0;
  double group_width = 0;
  std::array<double, 2> range{};
  bool is_refused = false;
};

void widen(LaunchShape& shape, const Step& step, const Scope& scope) {
  const auto is_known = [&](const Expression& expression) {
    return std::ranges::all_of(expression.names(),
                               [&](const std::string& name) { return scope.contains(name); });
  };
  if (step.when && is_known(*step.when) && !step.when->evaluate(scope).truth()) return;
  for (std::size_t axis = 0; axis < std::min(step.global.size(), shape.range.size()); ++axis) {
    if (!is_known(step.global[axis])) continue;
    shape.range[axis] = std::max(shape.range[axis], step.global[axis].evaluate(scope).number());
  }
  const bool is_tuned =
      std::ranges::any_of(step.local, [](const Expression& size) { return !size.names().empty(); });
  if (!is_tuned || !std::ranges::all_of(step.local, is_known)) return;
  double work_items = 1;
  for (const Expression& side : step.local) work_items *= side.evaluate(scope).number();
  shape.group_size = std::max(shape.group_size, work_items);
  shape.group_width = std::max(shape.group_width, step.local[0].evaluate(scope).number());
}

/// A search asks for the same points again and again, so this remembers them.
class LaunchShapes {
 public:
  LaunchShapes(const Plan& plan, const Space& space, const Study& study)
      : plan_(plan),
        space_(space),
        device_(study.device),
        constants_(constants_of(study.sizes, study.device)),
        first_launches_(plan.launches.begin(),
                        std::ranges::find_if_not(plan.launches, &Step::is_launch)) {}

  LaunchShape at(const Point& point) {
    if (known_.size() >= most_remembered_points) known_.clear();
    const auto [place, is_new] = known_.try_emplace(point);
    LaunchShape& shape = place->second;
    if (!is_new) return shape;
    try {
      const Scope scope = full_scope(plan_.space, constants_, space_.config(point));
      for_each_step(plan_.launches, "",
                    [&](const Step& step, const std::string&) { widen(shape, step, scope); });
      walk_launches(first_launches_, scope, {[&](const Launch& launch) {
                      if (launch_obstacle(launch.global, launch.local, 0, device_))
                        shape.is_refused = true;
                    }});
    } catch (const Error&) {
      shape = {};  // Its trial will report the cause.
    }
    return shape;
  }

  /// Fewer work-items along an axis means more work for each.
  double work_per_item(const Point& point, std::size_t axis) {
    if (!largest_) {
      largest_.emplace();
      Random random(0);
      for (int sample = 0; sample < range_samples; ++sample) {
        std::ranges::transform(at(space_.sample(random)).range, *largest_, largest_->begin(),
                               std::ranges::max);
      }
    }
    const double range = at(point).range[axis];
    if (range < 1) return 0;
    // A range is rounded up to whole work-groups, which blurs the ratio.
    const double ratio = std::max((*largest_)[axis] / range, 1.0);
    const double power_of_two = std::exp2(std::round(std::log2(ratio)));
    return std::abs(ratio / power_of_two - 1) < 0.1 ? power_of_two : std::round(ratio);
  }

 private:
  const Plan& plan_;
  Space space_;
  DeviceInfo device_;
  Scope constants_;
  /// Those before any loop, which may make no pass, and before anything is read back.
  std::vector<Step> first_launches_;
  std::unordered_map<Point, LaunchShape, PointHash> known_;
  std::optional<std::array<double, 2>> largest_;
};

}  // namespace

SearchSettings launch_hints(const Problem& problem, const Space& space, const Study& study,
                            Store& store) {
  SearchSettings settings;
  // A command may run on any device, so its space must tell.
  if (study.device.type != "host") settings.device_type = study.device.type;
  settings.platform = study.device.platform;
  settings.preferences = shipped_preferences();
  for (std::vector<float>& weights : store.preferences(study, most_stored_preferences)) {
    settings.preferences->push_back({study.device.type, study.device.platform, std::move(weights)});
  }
  if (problem.plan.launches.empty()) return settings;
  const auto shapes = std::make_shared<LaunchShapes>(problem.plan, space, study);
  settings.is_refused = [shapes](const Point& point) { return shapes->at(point).is_refused; };
  settings.work_group_size = [shapes](const Point& point) { return shapes->at(point).group_size; };
  settings.work_group_width = [shapes](const Point& point) {
    return shapes->at(point).group_width;
  };
  settings.work_per_item = [shapes](const Point& point, std::size_t axis) {
    return shapes->work_per_item(point, axis);
  };
  return settings;
}

void keep_preference(const Space& space, const SearchSettings& hints, const Study& study,
                     const std::vector<Trial>& trials, Store& store) {
  if (std::ranges::all_of(trials, &Trial::reused)) return;
  std::vector<Observation> times;
  for (const Trial& trial : trials) {
    if (std::optional<Observation> seen = observe(space, trial)) times.push_back(std::move(*seen));
  }
  const std::vector<float> weights = learn_preference(space, hints, times);
  if (!weights.empty()) store.put_preference(study, weights);
}

}  // namespace ocltune
