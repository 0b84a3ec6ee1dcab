#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "ocltune/search/merit.hpp"
#include "ocltune/search/sweep.hpp"
#include "ocltune/search/sweep/dispatch_fit.hpp"
#include "ocltune/search/sweep/shape_grid.hpp"
#include "ocltune/search/sweep/shared_levels.hpp"
#include "ocltune/search/sweep/sweep_model.hpp"

namespace ocltune {
namespace {

/// The opening is an ordinary search at each of a few shapes, as that knows what other kernels
/// preferred.
constexpr std::size_t opening_trials = 24;
constexpr std::size_t opening_shapes = 3;
/// In a larger space, each pick looks at a sample and around the best trials.
constexpr std::size_t most_candidates = 500;
/// In standard deviations, at the start. It falls to 0 as the budget is spent.
constexpr double first_optimism = 5;
/// The Gaussian process explores better, and the forest follows the details better.
constexpr double first_process_share = 0.5;
constexpr double last_process_share = 0.3;
/// The rule is also fitted to the model's view of other combinations of the shapes' sizes.
constexpr double share_of_shapes_between = 0.2;

}  // namespace

class SweepSearch::State {
 public:
  State(std::vector<Space> spaces, std::vector<Shape> shapes, const SweepSettings& settings)
      : levels_(std::move(spaces)),
        shapes_(std::move(shapes)),
        settings_(settings),
        random_(settings_.seed),
        varying_(varying_among(shapes_)),
        model_(levels_.parameters(), all_extents()),
        order_(shapes_.size()),
        trials_(shapes_.size()),
        defaults_(shapes_.size()),
        taken_(shapes_.size()),
        turns_(shapes_.size()) {
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::shuffle(order_, random_);
  }

  std::optional<SweepPick> pick(double spent) {
    if (!settings_.learns) return pick_at_random();
    while (!order_.empty()) {
      const bool is_opening = picks_ < opening_trials && spent < 0.5;
      const std::size_t shape = is_opening ? opening_shape() : next_in_turn();
      if (const auto point = is_opening ? opening_point(shape) : std::nullopt)
        return give(shape, *point);
      const std::vector<Point> points = candidates(shape);
      if (points.empty()) {
        std::erase(order_, shape);
        continue;
      }
      if (!has_time_) return give(shape, points.front());
      const std::vector<double> scores = promise(points, shape, std::min(spent, 1.0));
      return give(shape, points[std::ranges::max_element(scores) - scores.begin()]);
    }
    return std::nullopt;
  }

  std::optional<SweepPick> pick_for(const Config& config, const std::vector<std::size_t>& shapes) {
    if (!model_.has_fit()) return std::nullopt;
    std::optional<std::pair<std::size_t, Point>> best;
    double best_gain = 0;
    for (const std::size_t shape : shapes) {
      const std::optional<Point> own = levels_.space(shape).point(config);
      if (!own) continue;
      const Point point = levels_.to_shared(shape, *own);
      if (!is_open(shape, point)) continue;
      const SpeedEstimate estimate =
          model_.predict({point}, extents_of(shapes_[shape].sizes), last_process_share).front();
      double known = 0;
      for (const Observation& trial : trials_[shape]) {
        known = std::max(known, model_.speed_of(shape, trial));
      }
      const double gain = shapes_[shape].weight * (estimate.mean + 2 * estimate.deviation - known);
      if (gain <= best_gain) continue;
      best_gain = gain;
      best = {shape, point};
    }
    return best ? std::optional(give(best->first, best->second)) : std::nullopt;
  }

  bool claim(const SweepPick& pick) {
    const Point point = levels_.to_shared(pick.shape, pick.point);
    if (!is_open(pick.shape, point)) return false;
    take(pick.shape, point);
    return true;
  }

  void tell(std::size_t shape, Observation observation) {
    if (openings_.contains(shape)) openings_.at(shape)->tell(observation);
    observation.point = levels_.to_shared(shape, observation.point);
    take(shape, observation.point);
    std::erase_if(trials_[shape],
                  [&](const Observation& trial) { return trial.point == observation.point; });
    trials_[shape].push_back(observation);
    has_time_ = has_time_ || has_speed(observation);
    if (observation.status == Status::ok) has_ended_[observation.point] = true;
    if (observation.status == Status::timeout) has_ended_.emplace(observation.point, false);
    is_fitted_ = false;
  }

  /// One configuration at every shape would crowd the others out of the model, so it learns of the
  /// default at the first shape alone.
  void tell_default(std::size_t shape, const Observation& observation) {
    defaults_[shape] = observation;
    if (observation.point.empty()) return;
    if (!order_.empty() && shape == order_.front()) tell(shape, observation);
    taken_[shape].insert(levels_.to_shared(shape, observation.point));
  }

  std::optional<Dispatch> dispatch(std::size_t most_configs, const Credit& credit) {
    const auto works = [](const auto& trial) { return trial && is_measured(*trial); };
    std::vector<Point> points;
    if (has_time_) {
      fit();
      points = leaders(std::max<std::size_t>(most_candidates / shapes_.size(), 1));
    }
    if (points.empty() && std::ranges::none_of(defaults_, works)) return std::nullopt;
    // The default comes first, and so wins a tie.
    std::vector<std::optional<Config>> configs(1);
    for (const Point& point : points) configs.emplace_back(levels_.config(point));
    std::vector<ShapeSpeeds> table;
    for (std::size_t shape = 0; shape < shapes_.size(); ++shape) {
      std::vector<double> speeds = known_speeds(points, shape);
      speeds.insert(speeds.begin(), works(defaults_[shape]) ? default_speed(shape) : -1);
      const double scale = std::max(std::ranges::max(speeds), 1.0);
      for (std::size_t index = 0; index < speeds.size(); ++index) {
        const double factor = credit && speeds[index] >= 0 ? credit(shape, configs[index]) : 1;
        speeds[index] = factor < 0 ? -1 : factor * speeds[index] / scale;
      }
      table.push_back({shapes_[shape], std::move(speeds)});
    }
    if (settings_.serves_between && !points.empty()) add_shapes_between(points, table);
    std::vector<std::string> sizes = varying_;
    std::ranges::stable_partition(
        sizes, [&](const std::string& name) { return settings_.preferred_sizes.contains(name); });
    return fit_dispatch(configs, table, most_configs, sizes);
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

  /// A configuration that has only ever hung would cost a whole deadline at each shape.
  bool is_open(std::size_t shape, const Point& point) const {
    const auto ended = has_ended_.find(point);
    return !taken_[shape].contains(point) && (ended == has_ended_.end() || ended->second) &&
           levels_.to_own(shape, point);
  }

  SweepPick give(std::size_t shape, const Point& point) {
    take(shape, point);
    return {shape, levels_.to_own(shape, point).value()};
  }

  std::optional<SweepPick> pick_at_random() {
    while (!order_.empty()) {
      for (const std::size_t shape : order_) {
        if (current_ && is_open(shape, *current_)) return give(shape, *current_);
      }
      const std::vector<Point> points = candidates(order_.back());
      current_ = points.empty() ? std::nullopt : std::optional(points.front());
      if (points.empty()) order_.pop_back();
    }
    return std::nullopt;
  }

  void fit() {
    if (!std::exchange(is_fitted_, true)) model_.fit(trials_, random_());
  }

  /// What a trial takes there, where that matters.
  double cost_at(std::size_t shape) const {
    if (!settings_.weigh_cost) return 1;
    double total_ms = 1 + (defaults_[shape] ? defaults_[shape]->cost_ms : 0);
    for (const Observation& trial : trials_[shape]) total_ms += trial.cost_ms;
    return total_ms / static_cast<double>(trials_[shape].size() + 1);
  }

  std::size_t opening_shape() {
    if (settings_.weigh_cost && !std::exchange(has_opened_, true)) {
      // The very cheapest may be too small to tell anything of the others.
      std::vector<double> costs;
      for (const std::size_t shape : order_) costs.push_back(cost_at(shape));
      std::ranges::sort(costs);
      std::ranges::stable_partition(
          order_, [&](std::size_t shape) { return cost_at(shape) <= 2 * costs[costs.size() / 2]; });
    }
    return order_[picks_ % std::min(opening_shapes, order_.size())];
  }

  std::optional<Point> opening_point(std::size_t shape) {
    std::unique_ptr<Strategy>& search = openings_[shape];
    if (!search) {
      SearchSettings hints = settings_.hints_at ? settings_.hints_at(shape) : SearchSettings();
      hints.seed = random_();
      search = make_strategy("model", levels_.space(shape), hints);
      for (Observation trial : trials_[shape]) {
        trial.point = levels_.to_own(shape, trial.point).value();
        search->tell(trial);
      }
    }
    for (std::vector<Point> own = search->ask(1); !own.empty(); own = search->ask(1)) {
      const Point point = levels_.to_shared(shape, own.front());
      if (is_open(shape, point)) return point;
    }
    return std::nullopt;
  }

  /// Trials go by the square root of the weight, as each further one gains less.
  std::size_t next_in_turn() {
    const std::size_t shape = std::ranges::min(order_, {}, [&](std::size_t other) {
      return (turns_[other] + 0.5) * std::sqrt(cost_at(other) / shapes_[other].weight);
    });
    turns_[shape] += 1;
    return shape;
  }

  void take(std::size_t shape, const Point& point) {
    if (taken_[shape].insert(point).second) ++picks_;
  }

  std::vector<double> promise(const std::vector<Point>& points, std::size_t shape, double spent) {
    fit();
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
      if (is_open(shape, point)) found.insert(point);
      return found.size() < most_candidates;
    };
    const auto consider_own = [&](const Point& own) {
      return consider(levels_.to_shared(shape, own));
    };
    const Space& space = levels_.space(shape);
    if (const PointList* all = space.listing(); all == nullptr || all->size() > most_candidates) {
      std::vector<Point> best = leaders(1);
      std::ranges::shuffle(best, random_);
      std::ranges::all_of(best, consider);
      best.resize(std::min<std::size_t>(best.size(), 4));
      if (!trials_[shape].empty()) {
        best.insert(best.begin(),
                    telling_trials(trials_[shape], trials_[shape].size()).front().point);
      }
      for (const Point& leader : best) {
        if (const std::optional<Point> own = levels_.to_own(shape, leader)) {
          std::ranges::all_of(space.neighbours(*own), consider_own);
        }
      }
      for (std::size_t sample = 0; sample < most_candidates / 2; ++sample) {
        consider_own(space.sample(random_));
      }
    }
    if (found.empty()) space.for_each(consider_own);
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
    const std::optional<Observation>& untuned = defaults_[shape];
    for (std::size_t index = 0; index < points.size(); ++index) {
      const auto trial = std::ranges::find(trials_[shape], points[index], &Observation::point);
      if (trial != trials_[shape].end()) {
        speeds[index] = trial->has_failed() ? -1 : model_.speed_of(shape, *trial);
      } else if (const std::optional<Point> own = levels_.to_own(shape, points[index]); !own) {
        speeds[index] = -1;
      } else if (untuned && untuned->point == *own) {
        speeds[index] = untuned->has_failed() ? -1 : default_speed(shape);
      }
    }
    return speeds;
  }

  double default_speed(std::size_t shape) const {
    return has_time_ ? model_.speed_of(shape, defaults_[shape].value()) : 1;
  }

  /// The default is taken to do there as it does on average.
  void add_shapes_between(const std::vector<Point>& points, std::vector<ShapeSpeeds>& table) const {
    double total_weight = 0;
    double usual_default = 0;
    for (const ShapeSpeeds& row : table) {
      total_weight += row.shape.weight;
      usual_default += std::max(row.speeds.front(), 0.0) / static_cast<double>(table.size());
    }
    const std::vector<Scope> between = sizes_between(shapes_);
    for (const Scope& sizes : between) {
      const double weight =
          share_of_shapes_between * total_weight / static_cast<double>(between.size());
      std::vector<double> speeds = cautious_speeds(points, sizes);
      speeds.insert(speeds.begin(), usual_default);
      table.push_back({{sizes, weight}, std::move(speeds), true});
    }
  }

  /// Points are in these levels, except where they come in or go out.
  SharedLevels levels_;
  std::vector<Shape> shapes_;
  SweepSettings settings_;
  Random random_;
  std::vector<std::string> varying_;
  SweepModel model_;
  /// The shapes that have something left to try, in random order.
  std::vector<std::size_t> order_;
  /// These four are by shape.
  std::vector<std::vector<Observation>> trials_;
  std::vector<std::optional<Observation>> defaults_;
  std::vector<std::set<Point>> taken_;
  std::vector<double> turns_;
  std::map<std::size_t, std::unique_ptr<Strategy>> openings_;
  /// False for a point that ran into a deadline, and has not ended anywhere else.
  std::map<Point, bool> has_ended_;
  /// What a search without a model is measuring at every shape.
  std::optional<Point> current_;
  std::size_t picks_ = 0;
  bool has_opened_ = false;
  bool has_time_ = false;
  bool is_fitted_ = false;
};

SweepSearch::SweepSearch(std::vector<Space> spaces, std::vector<Shape> shapes,
                         const SweepSettings& settings)
    : state_(std::make_unique<State>(std::move(spaces), std::move(shapes), settings)) {}

SweepSearch::~SweepSearch() = default;

std::vector<SweepPick> SweepSearch::ask(std::size_t count, double spent) {
  std::vector<SweepPick> picks;
  while (picks.size() < count) {
    std::optional<SweepPick> pick = state_->pick(spent);
    if (!pick) break;
    picks.push_back(std::move(*pick));
  }
  return picks;
}

bool SweepSearch::claim(const SweepPick& pick) { return state_->claim(pick); }

void SweepSearch::tell(std::size_t shape, const Observation& observation) {
  state_->tell(shape, observation);
}

std::optional<SweepPick> SweepSearch::ask_for(const Config& config,
                                              const std::vector<std::size_t>& shapes) {
  return state_->pick_for(config, shapes);
}

void SweepSearch::tell_default(std::size_t shape, const Observation& observation) {
  state_->tell_default(shape, observation);
}

std::optional<Dispatch> SweepSearch::dispatch(std::size_t most_configs, const Credit& credit) {
  return state_->dispatch(most_configs, credit);
}

}  // namespace ocltune
