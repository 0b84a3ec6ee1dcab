#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <unordered_map>
#include <utility>

#include "ocltune/search/merit.hpp"
#include "ocltune/search/sweep.hpp"
#include "ocltune/search/sweep/dispatch_fit.hpp"
#include "ocltune/search/sweep/sweep_model.hpp"

namespace ocltune {
namespace {

/// The opening compares unlike configurations on a few shapes, where their times can be compared.
constexpr std::size_t opening_trials = 24;
constexpr std::size_t opening_shapes = 3;
/// In a larger space, each pick looks at a sample and around the best trials.
constexpr std::size_t most_candidates = 500;
/// In standard deviations, at the start. It falls to 0 as the planned trials are spent.
constexpr double first_optimism = 5;
/// The Gaussian process explores better, and the forest follows the details better.
constexpr double first_process_share = 0.5;
constexpr double last_process_share = 0.3;
/// The rule is also fitted to the model's view of other combinations of the shapes' sizes.
constexpr std::size_t most_shapes_between = 256;
constexpr double share_of_shapes_between = 0.2;

std::vector<std::string> varying_sizes(const std::vector<Shape>& shapes) {
  std::vector<std::string> names = names_of(shapes.front().sizes);
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::all_of(shapes, [&](const Shape& shape) {
      return shape.sizes.at(name) == shapes.front().sizes.at(name);
    });
  });
  return names;
}

/// The combinations of the shapes' values that are no shape, unless there are too many.
std::vector<Scope> sizes_between(const std::vector<Shape>& shapes) {
  std::vector<Scope> grid(1);
  for (const std::string& name : names_of(shapes.front().sizes)) {
    std::set<Value> values;
    for (const Shape& shape : shapes) values.insert(shape.sizes.at(name));
    if (grid.size() * values.size() > most_shapes_between) return {};
    for (Scope& sizes : std::exchange(grid, {})) {
      for (const Value& value : values) {
        sizes[name] = value;
        grid.push_back(sizes);
      }
    }
  }
  for (const Shape& shape : shapes) std::erase(grid, shape.sizes);
  return grid;
}

}  // namespace

class SweepSearch::State {
 public:
  State(const Space& space, std::vector<Shape> shapes, SweepSettings settings)
      : space_(space),
        shapes_(std::move(shapes)),
        settings_(std::move(settings)),
        random_(settings_.seed),
        varying_(varying_sizes(shapes_)),
        model_(space.parameters(), all_extents()),
        order_(shapes_.size()),
        trials_(shapes_.size()),
        taken_(shapes_.size()),
        turns_(shapes_.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::shuffle(order_, random_);
  }

  std::optional<SweepPick> pick() {
    while (!order_.empty()) {
      const bool is_opening =
          picks_ < std::min(opening_trials, settings_.planned_trials / 2) || !has_time_;
      const std::size_t shape = picks_ < opening_trials
                                    ? order_[picks_ % std::min(opening_shapes, order_.size())]
                                    : next_in_turn();
      const std::vector<Point> points = candidates(shape);
      if (points.empty()) {
        std::erase(order_, shape);
        continue;
      }
      std::vector<double> scores;
      if (is_opening) {
        for (const Point& point : points) scores.push_back(novelty(point));
      } else {
        scores = promise(points, shape);
      }
      const Point& point = points[std::ranges::max_element(scores) - scores.begin()];
      take(shape, point);
      return SweepPick{shape, point};
    }
    return std::nullopt;
  }

  void tell(std::size_t shape, const Observation& observation) {
    take(shape, observation.point);
    std::erase_if(trials_[shape],
                  [&](const Observation& trial) { return trial.point == observation.point; });
    trials_[shape].push_back(observation);
    has_time_ = has_time_ || has_speed(observation);
    is_fitted_ = false;
  }

  std::optional<Dispatch> dispatch(std::size_t most_configs) {
    const std::vector<Point> points =
        leaders(std::max<std::size_t>(most_candidates / shapes_.size(), 1));
    if (points.empty() || !has_time_) return std::nullopt;
    fit();
    std::vector<ShapeSpeeds> table;
    double total_weight = 0;
    for (std::size_t shape = 0; shape < shapes_.size(); ++shape) {
      table.push_back({shapes_[shape], known_speeds(points, shape)});
      total_weight += shapes_[shape].weight;
    }
    const std::vector<Scope> between = sizes_between(shapes_);
    for (const Scope& sizes : between) {
      const double weight =
          share_of_shapes_between * total_weight / static_cast<double>(between.size());
      table.push_back({{sizes, weight}, cautious_speeds(points, sizes)});
    }
    return fit_dispatch(points, table, most_configs);
  }

 private:
  Extents extents_of(const Scope& sizes) const {
    Extents extents;
    for (const std::string& name : varying_)
      extents.push_back(std::max(sizes.at(name).number(), 1.0));
    return extents;
  }

  std::vector<Extents> all_extents() const {
    std::vector<Extents> all;
    for (const Shape& shape : shapes_) all.push_back(extents_of(shape.sizes));
    return all;
  }

  bool is_allowed(std::size_t shape, const Point& point) const {
    return !settings_.is_allowed || settings_.is_allowed(shape, point);
  }

  void fit() {
    if (!std::exchange(is_fitted_, true)) model_.fit(trials_, random_());
  }

  /// Trials go by the square root of the weight, as each further one gains less.
  std::size_t next_in_turn() {
    const std::size_t shape = std::ranges::min(order_, {}, [&](std::size_t other) {
      return (turns_[other] + 0.5) / std::sqrt(shapes_[other].weight);
    });
    turns_[shape] += 1;
    return shape;
  }

  /// Calls `visit` with a key for each pair of the point's values, and for each value alone.
  template <typename Visit>
  static void for_each_pair(const Point& point, Visit visit) {
    for (std::uint64_t first = 0; first < point.size(); ++first) {
      for (std::uint64_t second = 0; second <= first; ++second) {
        visit(first << 48U | second << 32U | std::uint64_t{point[first]} << 16U | point[second]);
      }
    }
  }

  void take(std::size_t shape, const Point& point) {
    if (!taken_[shape].insert(point).second) return;
    ++picks_;
    for_each_pair(point, [&](std::uint64_t pair) { pair_counts_[pair] += 1; });
  }

  /// 1 for a point whose values are all new, and towards 0 as their pairs are tried.
  double novelty(const Point& point) const {
    double sum = 0;
    double pairs = 0;
    for_each_pair(point, [&](std::uint64_t pair) {
      const auto found = pair_counts_.find(pair);
      sum += found == pair_counts_.end() ? 1 : 1 / ((1 + found->second) * (1 + found->second));
      pairs += 1;
    });
    return sum / std::max(pairs, 1.0);
  }

  std::vector<double> promise(const std::vector<Point>& points, std::size_t shape) {
    fit();
    const double spent =
        std::min(static_cast<double>(picks_) / static_cast<double>(settings_.planned_trials), 1.0);
    const std::vector<SpeedEstimate> estimates =
        model_.predict(points, extents_of(shapes_[shape].sizes),
                       std::lerp(first_process_share, last_process_share, spent));
    std::vector<double> scores;
    for (std::size_t index = 0; index < points.size(); ++index) {
      scores.push_back(estimates[index].mean +
                       first_optimism * (1 - spent) * estimates[index].deviation);
    }
    return scores;
  }

  /// The best few points of each shape that ran to their end.
  std::vector<Point> leaders(std::size_t most_a_shape) const {
    std::set<Point> points;
    for (const std::vector<Observation>& of_shape : trials_) {
      const std::vector<Observation> ranked = telling_trials(of_shape, of_shape.size());
      for (std::size_t rank = 0; rank < std::min(most_a_shape, ranked.size()); ++rank) {
        if (is_measured(ranked[rank])) points.insert(ranked[rank].point);
      }
    }
    return {points.begin(), points.end()};
  }

  /// In random order. Empty only where the shape has nothing left.
  std::vector<Point> candidates(std::size_t shape) {
    std::set<Point> found;
    const auto consider = [&](const Point& point) {
      if (!taken_[shape].contains(point) && is_allowed(shape, point)) found.insert(point);
      return found.size() < most_candidates;
    };
    if (const PointList* all = space_.listing(); all == nullptr || all->size() > most_candidates) {
      std::vector<Point> best = leaders(1);
      std::ranges::shuffle(best, random_);
      std::ranges::all_of(best, consider);
      best.resize(std::min<std::size_t>(best.size(), 4));
      if (!trials_[shape].empty()) {
        best.insert(best.begin(),
                    telling_trials(trials_[shape], trials_[shape].size()).front().point);
      }
      for (const Point& leader : best) std::ranges::all_of(space_.neighbours(leader), consider);
      for (std::size_t sample = 0; sample < most_candidates / 2; ++sample)
        consider(space_.sample(random_));
    }
    if (found.empty()) space_.for_each(consider);
    std::vector<Point> points(found.begin(), found.end());
    std::ranges::shuffle(points, random_);
    return points;
  }

  /// What has not been measured is given less credit, as the rule would favour the model's errors.
  std::vector<double> cautious_speeds(const std::vector<Point>& points, const Scope& sizes) const {
    std::vector<double> speeds;
    for (const SpeedEstimate& estimate :
         model_.predict(points, extents_of(sizes), last_process_share)) {
      speeds.push_back(std::clamp(estimate.mean - estimate.deviation / 2, 0.0, 1.0));
    }
    return speeds;
  }

  std::vector<double> known_speeds(const std::vector<Point>& points, std::size_t shape) const {
    std::vector<double> speeds = cautious_speeds(points, shapes_[shape].sizes);
    for (std::size_t index = 0; index < points.size(); ++index) {
      const auto trial = std::ranges::find(trials_[shape], points[index], &Observation::point);
      if (trial != trials_[shape].end()) {
        speeds[index] = trial->has_failed() ? -1 : model_.speed_of(shape, *trial);
      } else if (!is_allowed(shape, points[index])) {
        speeds[index] = -1;
      }
    }
    return speeds;
  }

  Space space_;
  std::vector<Shape> shapes_;
  SweepSettings settings_;
  Random random_;
  std::vector<std::string> varying_;
  SweepModel model_;
  /// The shapes that have something left to try, in random order.
  std::vector<std::size_t> order_;
  /// These three are by shape.
  std::vector<std::vector<Observation>> trials_;
  std::vector<std::set<Point>> taken_;
  std::vector<double> turns_;
  std::unordered_map<std::uint64_t, double> pair_counts_;
  std::size_t picks_ = 0;
  bool has_time_ = false;
  bool is_fitted_ = false;
};

SweepSearch::SweepSearch(const Space& space, std::vector<Shape> shapes, SweepSettings settings)
    : state_(std::make_unique<State>(space, std::move(shapes), std::move(settings))) {}

SweepSearch::~SweepSearch() = default;

std::vector<SweepPick> SweepSearch::ask(std::size_t count) {
  std::vector<SweepPick> picks;
  while (picks.size() < count) {
    std::optional<SweepPick> pick = state_->pick();
    if (!pick) break;
    picks.push_back(std::move(*pick));
  }
  return picks;
}

void SweepSearch::tell(std::size_t shape, const Observation& observation) {
  state_->tell(shape, observation);
}

std::optional<Dispatch> SweepSearch::dispatch(std::size_t most_configs) {
  return state_->dispatch(most_configs);
}

}  // namespace ocltune
