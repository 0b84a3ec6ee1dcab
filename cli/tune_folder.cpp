#include "ocltune/cli/tune_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "ocltune/base/stopwatch.hpp"
#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/number_text.hpp"
#include "ocltune/cli/problem_folder.hpp"
#include "ocltune/cli/progress_line.hpp"
#include "ocltune/cli/text_table.hpp"
#include "ocltune/draft/capture/budget_shares.hpp"
#include "ocltune/draft/capture/expected_gain.hpp"
#include "ocltune/runtime/captured_launch.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/tuner/results/result_json.hpp"

namespace ocltune::cli {
namespace {

using capture::least_tuning_seconds;

struct Outcome {
  /// Of a sweep, that of the weightiest shape.
  std::optional<BestEntry> best;
  /// One for each shape that has one.
  std::vector<BestEntry> bests;
  std::size_t trials = 0;
  JsonOutput json = nullptr;
  bool is_tried = false;
  /// More time would not help it.
  bool is_finished = false;
  bool is_faulty = false;
};

std::vector<BestEntry> bests_of(const TuneResult& result) {
  std::vector<BestEntry> bests;
  if (!result.sweep) {
    if (result.best) bests.push_back(*result.best);
    return bests;
  }
  for (const SweptShape& shape : result.sweep->shapes) {
    if (shape.best) bests.push_back(*shape.best);
  }
  return bests;
}

/// At least one of the bests must be worth applying.
std::string winners_text(const std::vector<BestEntry>& bests) {
  std::map<std::string, std::size_t> counts;
  for (const BestEntry& best : bests) {
    if (is_worth_applying(best)) ++counts[to_text(changes_of(best))];
  }
  if (counts.size() > 1)
    return fmt::format("{} winners among {} sizes", counts.size(), bests.size());
  const auto& [winner, count] = *counts.begin();
  return count == bests.size() ? winner
                               : fmt::format("{} at {} of {} sizes", winner, count, bests.size());
}

class FolderTuning {
 public:
  FolderTuning(const ProblemOptions& options, const SearchOptions& search,
               const LaunchOptions& launch)
      : search_(search),
        launch_(launch),
        folder_(open_folder(options)),
        parts_(folder_.report.parts),
        outcomes_(parts_.size()),
        budget_(settings_for(options).budget) {}

  void run() {
    // The second pass spends what the first has left, on the problems that are still the slowest.
    for (int pass = 0; pass < (budget_.seconds ? 2 : 1); ++pass) {
      std::vector<std::size_t> open(parts_.size());
      std::iota(open.begin(), open.end(), 0);
      std::erase_if(open, [&](std::size_t at) { return outcomes_[at].is_finished; });
      std::ranges::stable_sort(open, std::greater(), [&](std::size_t at) { return weight(at); });
      for (; !open.empty() && !is_interrupted_; open.erase(open.begin())) {
        if (!tune_first(open)) return;
      }
    }
  }

  int exit_status() const {
    if (std::ranges::any_of(outcomes_, &Outcome::is_faulty)) return exit_bad_input;
    const auto is_done = [](const Outcome& one) {
      return one.best || (one.is_finished && !one.is_tried);
    };
    return std::ranges::any_of(outcomes_, is_done) ? exit_done : exit_no_result;
  }

  void print() const {
    const report::FolderReport& whole = folder_.report;
    TextTable table({">Share", "Problem", ">Trials", ">Default", ">Best", "Speedup", "Winner"});
    for (std::size_t at = 0; at < parts_.size(); ++at) {
      const auto& best = outcomes_[at].best;
      const bool has_gain = parts_[at].speedup > 1;
      table.add({parts_[at].time_ms > 0 ? percent_text(parts_[at].time_ms / whole.device_ms) : "-",
                 parts_[at].file, std::to_string(outcomes_[at].trials),
                 best && best->default_time_ms ? time_text(*best->default_time_ms) : "-",
                 best ? time_text(best->time_ms) : "-", has_gain ? gain_text(at) : "-",
                 has_gain ? winners_text(outcomes_[at].bests) : note_of(at)});
    }
    fmt::print("{}", table.text());
    if (whole.device_ms <= 0) return;
    fmt::print("\nDevice time: {} becomes {}, {}x as fast.\n", time_text(whole.device_ms),
               time_text(whole.tuned_ms()), rounded_text(whole.device_ms / whole.tuned_ms()));
    fmt::print("Whole program: about {}x as fast, for a run of {}.\n",
               rounded_text(whole.program_speedup()), time_text(whole.elapsed_ms));
    if (whole.tuned_ms() < whole.device_ms) fmt::print("Next: ocltune exec -- PROGRAM\n");
  }

  JsonOutput json() const {
    const report::FolderReport& whole = folder_.report;
    JsonOutput problems = JsonOutput::array();
    for (std::size_t at = 0; at < parts_.size(); ++at) {
      JsonOutput json;
      json.set("file", folder_.options[at].name).set("captured_ms", parts_[at].time_ms);
      json.set("speedup", parts_[at].speedup)
          .set("note", parts_[at].speedup > 1 ? "" : note_of(at));
      problems.push(json.set("result", outcomes_[at].json));
    }
    JsonOutput json;
    json.set("folder", whole.name).set("problems", problems);
    const bool is_captured = whole.device_ms > 0;
    const auto known = [&](double figure) { return is_captured ? JsonOutput(figure) : nullptr; };
    json.set("device_ms", known(whole.device_ms)).set("tuned_device_ms", known(whole.tuned_ms()));
    return json.set("program_speedup", known(whole.program_speedup()));
  }

 private:
  TuneSettings settings_for(const ProblemOptions& options) const {
    TuneSettings settings = search_.tune_settings(options);
    launch_.apply(settings.pool);
    return settings;
  }

  /// The time that it still takes in the program. A file that was not captured counts as a small
  /// one.
  double weight(std::size_t at) const {
    const double small_ms = std::max(0.01 * folder_.report.device_ms, 1e-6);
    return (parts_[at].time_ms > 0 ? parts_[at].time_ms : small_ms) / parts_[at].speedup;
  }

  std::string gain_text(std::size_t at) const {
    const std::vector<BestEntry>& bests = outcomes_[at].bests;
    if (bests.size() == 1) return speedup_text(*bests.front().speedup);
    return rounded_text(parts_[at].speedup) + "x in all";
  }

  std::string note_of(std::size_t at) const {
    if (!parts_[at].note.empty()) return parts_[at].note;
    if (outcomes_[at].is_tried) return "nothing is faster than the default";
    return is_interrupted_ ? "not tuned: interrupted" : "not tuned: the budget was spent";
  }

  /// False once the budget is spent.
  bool tune_first(const std::vector<std::size_t>& open) {
    std::vector<double> weights(open.size());
    std::ranges::transform(open, weights.begin(), [&](std::size_t at) { return weight(at); });
    Budget share;
    if (budget_.seconds) {
      const double left = *budget_.seconds - clock_.elapsed_ms() / 1000;
      const bool has_begun = std::ranges::any_of(outcomes_, &Outcome::is_tried);
      if (has_begun && left < least_tuning_seconds / 2) return false;
      share.seconds =
          capture::first_budget_share(weights, std::max(left, 0.001), least_tuning_seconds);
    } else if (budget_.trials) {
      std::size_t left = *budget_.trials;
      for (const Outcome& outcome : outcomes_) left -= std::min(left, outcome.trials);
      if (left == 0) return false;
      share.trials =
          std::lround(capture::first_budget_share(weights, static_cast<double>(left), 2));
    }
    const std::size_t at = open.front();
    try {
      tune_one(at, share);
    } catch (const Cancelled&) {
      is_interrupted_ = true;
    } catch (const Error& error) {
      clear_progress_line();
      fmt::print(stderr, "ocltune: {}\n", error.what());
      parts_[at].note = "not tuned: it has an error, shown above";
      outcomes_[at].is_faulty = outcomes_[at].is_finished = true;
    }
    return true;
  }

  void tune_one(std::size_t at, Budget share) {
    Outcome& outcome = outcomes_[at];
    const Stopwatch opening;
    const Problem problem = folder_.options[at].open();
    if (problem.plan.captured && problem.plan.space.parameters.empty()) {
      parts_[at].note = "it has no parameters";
      outcome.is_finished = true;
      return;
    }
    fmt::print(stderr, "{}\n", folder_.options[at].name);
    TuneSettings settings = settings_for(folder_.options[at]);
    if (share.seconds)
      share.seconds = std::max(0.001, *share.seconds - opening.elapsed_ms() / 1000);
    settings.budget = share;
    const TuneResult result = tune(problem, settings);
    clear_progress_line();
    outcome = {.best = result.best,
               .bests = bests_of(result),
               .trials = result.trials.size(),
               .json = tune_json(problem, result),
               .is_tried = true,
               .is_finished = result.end != TuneEnd::budget_spent};
    is_interrupted_ = result.end == TuneEnd::interrupted;
    const capture::ExpectedGain gain = capture::expected_gain(problem, outcome.bests);
    parts_[at].speedup = gain.speedup;
    parts_[at].note = !result.best ? "no configuration gave the right result"
                      : !result.best->speedup && result.best->config != result.best->default_config
                          ? "the best was not timed against the default"
                          : gain.note;
  }

  const Stopwatch clock_;
  const SearchOptions& search_;
  const LaunchOptions& launch_;
  ProblemFolder folder_;
  std::vector<report::FolderPart>& parts_;
  std::vector<Outcome> outcomes_;
  Budget budget_;
  bool is_interrupted_ = false;
};

}  // namespace

int tune_folder(const ProblemOptions& options, const SearchOptions& search,
                const LaunchOptions& launch) {
  FolderTuning tuning(options, search, launch);
  tuning.run();
  if (options.json) {
    print_json(tuning.json());
  } else {
    tuning.print();
  }
  return tuning.exit_status();
}

}  // namespace ocltune::cli
