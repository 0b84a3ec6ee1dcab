#include "ocltune/tuner/replay/replay.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "ocltune/base/text.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/tuner/replay/recording_runner.hpp"

namespace ocltune {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

double time_if_valid_ms(const Observation& row) {
  return row.status == Status::ok ? row.value : infinity;
}

std::optional<Level> nearest_level(const Parameter& parameter, const Value& value) {
  std::optional<Level> nearest;
  double least_gap = infinity;
  for (std::size_t level = 0; level < parameter.values.size(); ++level) {
    const Value& listed = parameter.values[level];
    if (listed == value) return static_cast<Level>(level);
    if (!listed.is_number() || !value.is_number()) continue;
    const double gap = std::abs(std::asinh(listed.number()) - std::asinh(value.number()));
    if (gap >= least_gap) continue;
    least_gap = gap;
    nearest = static_cast<Level>(level);
  }
  return nearest;
}

}  // namespace

std::vector<ReplayRun> replay(const Recording& recording, const ReplaySettings& settings) {
  const auto has_cost = [](const Observation& row) { return row.cost_ms > 0; };
  if (settings.budget.seconds && std::ranges::none_of(recording.rows, has_cost)) {
    throw Error("a time budget needs a cost_ms column; give the budget as a number of trials");
  }
  const RowIndex index = index_rows(recording);
  SearchSettings search{.seed = settings.seed,
                        .priors = settings.priors,
                        .weigh_cost = settings.budget.seconds.has_value(),
                        .has_scores = !settings.scores.empty(),
                        .trial_budget = settings.budget.trials};
  LoopSettings loop{.budget = settings.budget, .batch = settings.batch};
  if (search.has_scores) {
    loop.scores = [&](const Trial& trial) {
      return settings.scores.at(index.at(recording.space.point(trial.config).value()));
    };
    loop.score = [&](const Trial& trial) {
      return loop.scores(trial).value_or(Scores{{0}}).values.front();
    };
  }
  std::vector<ReplayRun> runs;
  for (; runs.size() < settings.repeats; ++search.seed) {
    const auto strategy = make_strategy(settings.strategy, recording.space, search);
    RecordingRunner runner(recording, index, settings.slots);
    run_search(recording.space, *strategy, runner, loop);
    runs.push_back({runner.submitted_rows(), runner.elapsed_ms(), runner.finished_ms()});
  }
  return runs;
}

std::optional<double> optimum_ms(const Recording& recording) {
  double best_ms = infinity;
  for (const Observation& row : recording.rows) best_ms = std::min(best_ms, time_if_valid_ms(row));
  return best_ms < infinity ? std::optional(best_ms) : std::nullopt;
}

double mean_score(const Recording& recording, const std::vector<ReplayRun>& runs,
                  std::size_t trials) {
  const std::optional<double> optimum = optimum_ms(recording);
  if (!optimum || runs.empty()) return 0;
  double total = 0;
  for (const ReplayRun& run : runs) {
    double best_ms = infinity;
    for (std::size_t trial = 0; trial < std::min(trials, run.rows.size()); ++trial) {
      best_ms = std::min(best_ms, time_if_valid_ms(recording.rows[run.rows[trial]]));
    }
    total += best_ms == *optimum ? 1 : *optimum / best_ms;
  }
  return total / static_cast<double>(runs.size());
}

Prior as_prior(const Recording& source, const Space& space) {
  struct Match {
    std::size_t from;
    std::size_t to;
    std::vector<std::optional<Level>> levels;
  };
  const std::vector<Parameter>& theirs = source.space.parameters();
  const std::vector<Parameter>& ours = space.parameters();
  std::vector<Match> matches;
  for (std::size_t from = 0; from < theirs.size(); ++from) {
    auto same = std::ranges::find(ours, theirs[from].name, &Parameter::name);
    if (same == ours.end()) {
      same = std::ranges::find(ours, loose_name(theirs[from].name),
                               [](const Parameter& own) { return loose_name(own.name); });
    }
    if (same == ours.end()) continue;
    matches.push_back({from, static_cast<std::size_t>(same - ours.begin())});
    for (const Value& value : theirs[from].values) {
      matches.back().levels.push_back(nearest_level(*same, value));
    }
  }
  if (matches.empty()) {
    throw Error("it shares no parameter with the recording; give trials of the same kernel");
  }
  Random random(0);
  Prior prior;
  for (const Observation& row : source.rows) {
    Point point = space.sample(random);
    const bool translated = std::ranges::all_of(matches, [&](const Match& match) {
      const std::optional<Level> level = match.levels[row.point[match.from]];
      if (level) point[match.to] = *level;
      return level.has_value();
    });
    if (translated) prior.push_back({std::move(point), row.status, row.value, row.cost_ms});
  }
  return prior;
}

}  // namespace ocltune
