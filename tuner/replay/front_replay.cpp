#include <algorithm>
#include <numeric>

#include "ocltune/base/statistics.hpp"
#include "ocltune/problem/goal.hpp"
#include "ocltune/problem/objective.hpp"
#include "ocltune/search/front/pareto.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/tuner/replay/replay.hpp"

namespace ocltune {

RowScores score_rows(const Recording& recording, const std::vector<std::string>& objectives,
                     const std::vector<std::string>& requirements) {
  Problem problem{.origin = "the recording", .traits = host_traits};
  set_goal(problem, objectives, requirements, "--");
  // Where the first objective is the time, every row has one, whatever its metrics hold.
  if (!problem.objective) problem.objective = Expression("time_ms");
  std::vector<Trial> trials;
  for (std::size_t row = 0; row < recording.rows.size(); ++row)
    trials.push_back(to_trial(recording, row));
  const auto has_time = [](const Trial& trial) { return trial.metrics.contains("time_ms"); };
  if (recording.objective && std::ranges::none_of(trials, has_time)) {
    for (const auto* texts : {&objectives, &requirements}) {
      for (const std::string& text : *texts) {
        if (std::ranges::count(Expression(text).names(), "time_ms") > 0)
          throw Error("the recording holds no time_ms");
      }
    }
  }
  const Objective objective(problem, {});
  objective.require_metrics(trials);
  objective.require_score(trials);
  RowScores scores;
  for (const Trial& trial : trials) {
    scores.push_back(objective.all_scores(trial));
    if (objectives.empty() && scores.back()) scores.back()->values = {*trial.time_ms};
  }
  return scores;
}

std::vector<std::size_t> front_rows(const RowScores& scores, std::span<const std::size_t> rows) {
  std::vector<std::size_t> eligible;
  ScoreRows values;
  for (const std::size_t row : rows) {
    if (!scores[row] || !scores[row]->meets_requirements) continue;
    eligible.push_back(row);
    values.push_back(scores[row]->values);
  }
  std::vector<std::size_t> front = pareto_front(values);
  for (std::size_t& index : front) index = eligible[index];
  return front;
}

std::vector<std::size_t> front_rows(const RowScores& scores) {
  std::vector<std::size_t> rows(scores.size());
  std::iota(rows.begin(), rows.end(), 0);
  return front_rows(scores, rows);
}

double mean_coverage(const RowScores& scores, const std::vector<ReplayRun>& runs,
                     std::size_t trials) {
  const std::vector<std::size_t> true_front = front_rows(scores);
  if (true_front.empty() || runs.empty()) return 0;
  std::vector<double> best = scores[true_front.front()]->values;
  for (const std::size_t row : true_front) {
    std::ranges::transform(best, scores[row]->values, best.begin(), std::ranges::min);
  }
  const auto volume = [&](const std::vector<std::size_t>& front) {
    ScoreRows speeds(front.size(), best);
    for (std::size_t index = 0; index < front.size(); ++index) {
      std::ranges::transform(scores[front[index]]->values, best, speeds[index].begin(), lead);
    }
    return hypervolume(std::move(speeds));
  };
  double total = 0;
  for (const ReplayRun& run : runs) {
    total +=
        volume(front_rows(scores, std::span(run.rows).first(std::min(trials, run.rows.size()))));
  }
  return total / static_cast<double>(runs.size()) / volume(true_front);
}

}  // namespace ocltune
