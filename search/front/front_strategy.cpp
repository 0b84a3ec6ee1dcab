#include "ocltune/search/front/front_strategy.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "ocltune/search/batch.hpp"
#include "ocltune/search/front/covered_volume.hpp"
#include "ocltune/search/front/pareto.hpp"
#include "ocltune/search/front/requirement_model.hpp"
#include "ocltune/search/merit.hpp"
#include "ocltune/search/model_strategy.hpp"

namespace ocltune {
namespace {

/// How many outcomes of a trial are drawn, and their spread in units of the model's optimism.
constexpr std::size_t outcome_count = 16;
constexpr double boldness = 0.75;
/// Below the worst trial, as a share of the merits' range. It makes the front's ends worth finding.
constexpr double margin = 0.1;
constexpr std::size_t fewest_leaders = 8;
/// Until then, the ends of a listed space's front are found on the way.
constexpr std::size_t trials_before_ends = 64;

/// An objective that the next batch is for.
struct Aim {
  std::size_t objective = 0;
  double origin = -2;
  double unit = 4;

  /// From 0, a little below the worst trial, to 1 at the best.
  double scaled(double merit) const { return (merit - origin) / unit; }
};

class FrontStrategy : public ModelStrategy {
 public:
  FrontStrategy(const Space& space, const SearchSettings& settings)
      : ModelStrategy(space, settings), settings_(settings), requirements_(space, settings) {
    // They hold the first objective's values.
    settings_.priors.clear();
  }

  void tell(const Observation& observation) override {
    ModelStrategy::tell(observation);
    scores_.erase(observation.point);
  }

  void tell_scores(const Observation& observation, const Scores& scores) override {
    ModelStrategy::tell(observation);
    scores_[observation.point] = scores;
    while (models_.size() < scores.values.size()) {
      models_.push_back(&further_models_.emplace_back(space_, settings_));
    }
  }

 private:
  std::vector<Observation> fit(const std::vector<Observation>& trials) override {
    std::vector<std::pair<Point, Scores>> scored;
    for (const Observation& trial : trials) {
      if (const auto found = scores_.find(trial.point); found != scores_.end())
        scored.emplace_back(*found);
    }
    requirements_.fit(std::span(scored).last(std::min(scored.size(), most_training_rows)));
    std::erase_if(scored, [](const auto& trial) { return !trial.second.meets_requirements; });

    choose_aims(trials.size());
    std::ranges::stable_sort(scored, {}, [&](const auto& trial) {
      return trial.second.values[aims_.front().objective];
    });
    ScoreRows values;
    for (const auto& trial : scored) {
      std::vector<double>& row = values.emplace_back();
      for (const Aim& aim : aims_) row.push_back(trial.second.values[aim.objective]);
    }
    std::vector<std::size_t> leading = pareto_front(values);
    ScoreRows members;
    for (const std::size_t index : leading) members.push_back(values[index]);
    std::vector<Observation> training;
    for (std::size_t axis = 0; axis < aims_.size(); ++axis)
      training = fit_aim(axis, trials, members);
    covered_.emplace(aims_.size(), random_);
    for (const std::vector<double>& member : members) covered_->add(member);
    draw_outcomes();
    if (scored.empty()) return training;

    std::ranges::shuffle(leading, random_);
    for (std::size_t index = 0; index < scored.size() && leading.size() < fewest_leaders; ++index) {
      if (std::ranges::count(leading, index) == 0) leading.push_back(index);
    }
    std::vector<Observation> leaders;
    for (const std::size_t index : leading) leaders.push_back({scored[index].first});
    return leaders;
  }

  /// The hypervolume may lie mostly at one end of the front, but users want to see all its ends. So
  /// every other batch looks for the best of one objective.
  void choose_aims(std::size_t trials) {
    aims_.clear();
    for (std::size_t objective = 0; objective < models_.size(); ++objective)
      aims_.push_back({objective});
    if (trials < trials_before_ends && space_.listing() != nullptr) return;
    if (++fits_ % 2 == 0) aims_ = {{fits_ / 2 % models_.size()}};
  }

  /// It also puts the members' values of this objective on its scale.
  std::vector<Observation> fit_aim(std::size_t axis, std::vector<Observation> trials,
                                   ScoreRows& members) {
    const std::size_t objective = aims_[axis].objective;
    for (Observation& trial : trials) {
      const auto found = scores_.find(trial.point);
      if (found != scores_.end()) {
        trial.value = found->second.values[objective];
      } else if (objective > 0) {
        trial.value = 0;
      }
    }
    trials = telling_trials(trials, most_training_rows);
    models_[objective]->fit(trials);
    const std::vector<double>& targets = models_[objective]->targets();
    const auto measured = std::ranges::count_if(trials, is_measured);
    if (measured == 0) return trials;
    const auto [worst, best] = std::ranges::minmax(targets);
    const double range = std::max(best - worst, 1.0);
    aims_[axis] = {objective, best - (1 + margin) * range, (1 + margin) * range};
    for (std::vector<double>& member : members) {
      const auto nearest = std::ranges::lower_bound(trials.begin(), trials.begin() + measured - 1,
                                                    member[axis], {}, &Observation::value);
      member[axis] = aims_[axis].scaled(targets[nearest - trials.begin()]);
    }
    return trials;
  }

  void draw_outcomes() {
    std::normal_distribution<double> normal(0, boldness);
    outcomes_.assign(outcome_count, std::vector<double>(aims_.size()));
    for (std::vector<double>& outcome : outcomes_) {
      for (double& luck : outcome) luck = normal(random_);
    }
  }

  /// `view(axis)` is what that aim's model makes of the point.
  template <typename View>
  double worth(const CoveredVolume& covered, double chance, View view) const {
    std::vector<double> point(aims_.size());
    double gain = 0;
    for (const std::vector<double>& outcome : outcomes_) {
      for (std::size_t axis = 0; axis < point.size(); ++axis) {
        const Candidate& seen = view(axis);
        point[axis] = aims_[axis].scaled(seen.mean + outcome[axis] * (seen.score() - seen.mean));
      }
      gain += covered.gain(point);
    }
    // Among points that promise nothing, the climb still needs a slope.
    double slope = 1;
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      slope *= std::max(aims_[axis].scaled(view(axis).score()), 1e-3);
    }
    return chance * (gain + 1e-4 * slope);
  }

  std::vector<Candidate> predict(std::vector<Point> points) const override {
    std::vector<std::vector<Candidate>> views;
    for (const Aim& aim : aims_) views.push_back(models_[aim.objective]->predict(points));
    const std::vector<double> chances = requirements_.chances(points);
    std::vector<Candidate> candidates;
    for (std::size_t index = 0; index < points.size(); ++index) {
      const auto view = [&](std::size_t axis) -> auto& { return views[axis][index]; };
      candidates.push_back({std::move(points[index]), worth(*covered_, chances[index], view)});
    }
    return candidates;
  }

  std::vector<Point> choose(std::vector<Candidate> shortlist, const std::vector<Point>& in_flight,
                            std::size_t count) const override {
    std::vector<Point> points;
    for (Candidate& candidate : shortlist) points.push_back(std::move(candidate.point));
    std::vector<Shortlist> views;
    for (const Aim& aim : aims_) {
      const Surrogate& model = *models_[aim.objective];
      views.emplace_back(model, model.predict(points), in_flight);
    }
    const std::vector<double> chances = requirements_.chances(points);
    CoveredVolume covered = *covered_;
    std::vector<double> worths(points.size());
    std::vector<Point> picks;
    while (picks.size() < std::min(count, points.size())) {
      for (std::size_t index = 0; index < points.size(); ++index) {
        if (worths[index] < 0) continue;
        worths[index] = worth(covered, chances[index], [&](std::size_t axis) -> auto& {
          return views[axis].candidates()[index];
        });
      }
      const auto best = static_cast<std::size_t>(std::ranges::max_element(worths) - worths.begin());
      worths[best] = -1;
      picks.push_back(points[best]);
      std::vector<double> expected;
      for (Shortlist& view : views) {
        expected.push_back(aims_[expected.size()].scaled(view.candidates()[best].mean));
        view.assume_measured(best);
      }
      if (chances[best] > 0.5) covered.add(expected);
    }
    return picks;
  }

  SearchSettings settings_;
  std::unordered_map<Point, Scores, PointHash> scores_;
  std::deque<Surrogate> further_models_;
  /// One for each objective.
  std::vector<Surrogate*> models_ = {&surrogate_};
  std::vector<Aim> aims_;
  std::size_t fits_ = 0;
  RequirementModel requirements_;
  std::optional<CoveredVolume> covered_;
  /// How each objective may turn out, in units of its model's optimism.
  ScoreRows outcomes_;
};

}  // namespace

std::unique_ptr<Strategy> make_front_strategy(const Space& space, const SearchSettings& settings) {
  return std::make_unique<FrontStrategy>(space, settings);
}

}  // namespace ocltune
