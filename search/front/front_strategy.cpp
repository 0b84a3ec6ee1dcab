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
constexpr double boldness = 0.8;
/// Below the worst trial, as a share of the merits' range. It makes the front's ends worth finding.
constexpr double margin = 0.1;
constexpr std::size_t fewest_leaders = 8;

/// Puts an objective's merits on a scale from 0, a little below the worst trial, to 1 at the best.
struct Scale {
  double origin = -2;
  double unit = 4;

  double operator()(double merit) const { return (merit - origin) / unit; }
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
    std::vector<Observation> eligible;
    std::vector<std::pair<Point, Scores>> scored;
    ScoreRows values;
    for (const Observation& trial : trials) {
      const auto found = scores_.find(trial.point);
      if (found == scores_.end()) continue;
      scored.emplace_back(*found);
      if (!found->second.meets_requirements) continue;
      eligible.push_back(trial);
      values.push_back(found->second.values);
    }
    scored.erase(scored.begin(), scored.end() - static_cast<std::ptrdiff_t>(
                                                    std::min(scored.size(), most_training_rows)));
    requirements_.fit(scored);
    const std::vector<std::size_t> front = pareto_front(values);
    ScoreRows members;
    for (const std::size_t index : front) members.push_back(values[index]);
    scales_.assign(models_.size(), {});
    std::vector<Observation> training;
    for (std::size_t objective = 0; objective < models_.size(); ++objective) {
      training = fit_objective(objective, trials, members);
    }
    covered_.emplace(models_.size(), random_);
    for (const std::vector<double>& member : members) covered_->add(member);
    draw_outcomes();

    std::vector<Observation> leaders;
    for (const std::size_t index : front) leaders.push_back(eligible[index]);
    std::ranges::shuffle(leaders, random_);
    std::ranges::sort(eligible, {}, &Observation::value);
    for (const Observation& trial : eligible.empty() ? training : eligible) {
      if (leaders.size() >= fewest_leaders) break;
      if (std::ranges::count(leaders, trial.point, &Observation::point) == 0)
        leaders.push_back(trial);
    }
    return leaders;
  }

  /// It also puts the members' values of this objective on its scale.
  std::vector<Observation> fit_objective(std::size_t objective, std::vector<Observation> trials,
                                         ScoreRows& members) {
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
    scales_[objective] = {best - (1 + margin) * range, (1 + margin) * range};
    for (std::vector<double>& member : members) {
      const auto nearest = std::ranges::lower_bound(trials.begin(), trials.begin() + measured - 1,
                                                    member[objective], {}, &Observation::value);
      member[objective] = scales_[objective](targets[nearest - trials.begin()]);
    }
    return trials;
  }

  void draw_outcomes() {
    std::normal_distribution<double> normal(0, boldness);
    outcomes_.assign(outcome_count, std::vector<double>(models_.size()));
    for (std::vector<double>& outcome : outcomes_) {
      for (double& luck : outcome) luck = normal(random_);
    }
  }

  /// `view(objective)` is what that objective's model makes of the point.
  template <typename View>
  double worth(const CoveredVolume& covered, double chance, View view) const {
    std::vector<double> point(models_.size());
    double gain = 0;
    for (const std::vector<double>& outcome : outcomes_) {
      for (std::size_t objective = 0; objective < point.size(); ++objective) {
        const Candidate& seen = view(objective);
        point[objective] =
            scales_[objective](seen.mean + outcome[objective] * (seen.score() - seen.mean));
      }
      gain += covered.gain(point);
    }
    // Among points that promise nothing, the climb still needs a slope.
    double slope = 1;
    for (std::size_t objective = 0; objective < point.size(); ++objective) {
      slope *= std::max(scales_[objective](view(objective).score()), 1e-3);
    }
    return chance * (gain + 1e-4 * slope);
  }

  std::vector<Candidate> judge(std::vector<Point> points) const override {
    std::vector<std::vector<Candidate>> views;
    for (const Surrogate* model : models_) views.push_back(model->judge(points));
    const std::vector<double> chances = requirements_.chances(points);
    std::vector<Candidate> candidates;
    for (std::size_t index = 0; index < points.size(); ++index) {
      const auto view = [&](std::size_t objective) -> auto& { return views[objective][index]; };
      candidates.push_back({std::move(points[index]), worth(*covered_, chances[index], view)});
    }
    return candidates;
  }

  std::vector<Point> choose(std::vector<Candidate> shortlist, const std::vector<Point>& in_flight,
                            std::size_t count) const override {
    std::vector<Point> points;
    for (Candidate& candidate : shortlist) points.push_back(std::move(candidate.point));
    std::vector<Shortlist> views;
    for (const Surrogate* model : models_)
      views.emplace_back(*model, model->judge(points), in_flight);
    const std::vector<double> chances = requirements_.chances(points);
    CoveredVolume covered = *covered_;
    std::vector<double> worths(points.size());
    std::vector<Point> picks;
    while (picks.size() < std::min(count, points.size())) {
      for (std::size_t index = 0; index < points.size(); ++index) {
        if (worths[index] < 0) continue;
        worths[index] = worth(covered, chances[index], [&](std::size_t objective) -> auto& {
          return views[objective].candidates()[index];
        });
      }
      const auto best = static_cast<std::size_t>(std::ranges::max_element(worths) - worths.begin());
      worths[best] = -1;
      picks.push_back(points[best]);
      std::vector<double> expected;
      for (Shortlist& view : views) {
        expected.push_back(scales_[expected.size()](view.candidates()[best].mean));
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
  std::vector<Scale> scales_;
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
