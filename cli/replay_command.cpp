#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "ocltune/base/files.hpp"
#include "ocltune/base/json_output.hpp"
#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/front_output.hpp"
#include "ocltune/cli/output_guard.hpp"
#include "ocltune/cli/quantities.hpp"
#include "ocltune/cli/replay_sweep.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/tuner/replay/replay.hpp"

namespace ocltune::cli {
namespace {

struct Milestone {
  /// Unset for the end of a time budget, which each run reaches after its own number of trials.
  std::optional<std::size_t> trials;
  double score;
  double random_score;
};

struct Summary {
  std::vector<Milestone> milestones;
  double trials = 0;
  double simulated_ms = 0;
  double search_ms_per_trial = 0;
};

void require_positive(const char* option, std::size_t value) {
  if (value == 0) throw Error(fmt::format("{}: must be 1 or more", option));
}

class ReplayCommand : public Command {
  void declare(Arguments& arguments) override {
    arguments.require("RECORDING", file_,
                      "Measured configurations: CSV, T4 or a Kernel Tuner cache");
    arguments.add(
        "--budget", budget_,
        "Trials (100), simulated time (90s, 2m), or auto, as in tune; default: 200 trials");
    arguments.add("--repeats", settings_.repeats, "Searches to average over");
    arguments.choice("--strategy", settings_.strategy, strategy_names(), "How to search");
    arguments.add("--batch", batch_,
                  "Trials between refits of the model; default: 1 at first, then more");
    arguments.add("--slots", settings_.slots, "Trials that run at once");
    arguments.add("--seed", seed_, "The first repeat's seed; each further repeat adds one");
    arguments.add("--prior", prior_files_,
                  "Recordings of the same kernel elsewhere, to learn from");
    arguments.repeated("--metrics", metrics_,
                       "NAME,...: columns that are metrics, and no parameters");
    arguments.repeated(
        "--objective", objectives_,
        "What to minimise, over metrics and parameters; give several for their Pareto front");
    arguments.repeated("--require", requirements_,
                       "A limit that the winner must meet, such as 'power_w < 100'");
    arguments.repeated("--sizes", size_columns_,
                       "NAME,...: columns that are sizes; one search then serves all their shapes");
    arguments.add("--keep", keep_, "With --sizes: the most configurations that the rule may use");
    arguments.add("--withhold", withheld_share_,
                  "With --sizes: the share of the shapes to hide from the search, such as 0.33");
    arguments.add("--trials-out", trials_file_, "Save the last repeat as a recording");
    arguments.flag("--json", json_, "Print JSON");
    arguments.example("ocltune replay gemm-RTX3090.csv.gz --budget 50 --repeats 20");
  }

  int run() override {
    refuse_to_replace(trials_file_, {file_});
    refuse_to_replace_other_kinds(trials_file_, csv_output);
    settings_.seed = seed_;
    require_positive("--repeats", settings_.repeats);
    if (batch_) require_positive("--batch", settings_.batch = *batch_);
    require_positive("--slots", settings_.slots);
    const Recording recording = read(file_);
    if (has_trade_offs())
      settings_.scores =
          at_place(file_, [&] { return score_rows(recording, objectives_, requirements_); });
    const std::size_t usual_trials =
        settings_.strategy == "exhaustive" ? recording.rows.size() : 200;
    settings_.budget = {.trials = usual_trials};
    if (budget_ == "auto") {
      settings_.budget = has_trade_offs() || !size_columns_.empty()
                             ? usual_fixed_budget(recording.space)
                             : automatic_budget(recording.space);
    } else if (budget_) {
      settings_.budget = at_place("--budget", [&] { return parse_budget(*budget_); });
    }
    if (!size_columns_.empty()) return run_over_sizes(recording);
    if (keep_ || withheld_share_) throw Error("--keep and --withhold need --sizes");
    for (const std::string& file : prior_files_) {
      refuse_to_replace(trials_file_, {file});
      const Recording prior = read(file);
      settings_.priors.push_back(at_place(file, [&] { return as_prior(prior, recording.space); }));
    }

    const std::clock_t start = std::clock();
    const auto runs = at_place(file_, [&] { return replay(recording, settings_); });
    const double search_ms = 1000.0 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    if (trials_file_) save(recording, runs.back().rows);
    const Summary summary = summarise(recording, runs, search_ms);
    if (json_) {
      print_runs_as_json(recording, runs, summary);
    } else {
      print_table(recording, runs.back(), summary);
    }
    const bool has_result = has_trade_offs() ? !front_rows(settings_.scores).empty()
                                             : optimum_ms(recording).has_value();
    return has_result ? exit_done : exit_no_result;
  }

  bool has_trade_offs() const { return objectives_.size() > 1 || !requirements_.empty(); }

  /// A prior speaks only for the first objective.
  Recording read(const std::string& file) const {
    Recording recording = read_recording(file, split_names(metrics_));
    if (!objectives_.empty() && (!has_trade_offs() || file != file_)) {
      at_place(file + ": --objective",
               [&] { rank_by(recording, Expression(objectives_.front())); });
    }
    return recording;
  }

  ReplayedFront front_among(const Recording& recording, const ReplayRun* run) const {
    return replayed_front(
        recording, settings_.scores, objectives_,
        run != nullptr ? front_rows(settings_.scores, run->rows) : front_rows(settings_.scores));
  }

  int run_over_sizes(const Recording& recording) const {
    if (settings_.strategy != "model" || settings_.slots > 1 || !prior_files_.empty() ||
        !settings_.budget.trials) {
      throw Error("--sizes takes a budget in trials, and no --strategy, --slots or --prior");
    }
    if (has_trade_offs()) throw Error("--sizes takes one --objective, and no --require");
    const SweepReplaySettings settings{.sizes = split_names(size_columns_),
                                       .trials = *settings_.budget.trials,
                                       .repeats = settings_.repeats,
                                       .batch = settings_.batch,
                                       .most_configs = keep_.value_or(usual_most_configs),
                                       .withheld_share = withheld_share_.value_or(0),
                                       .seed = seed_};
    require_positive("--keep", settings.most_configs);
    if (!(settings.withheld_share >= 0 && settings.withheld_share < 1)) {
      throw Error("--withhold: give a share from 0 to below 1, such as 0.33");
    }
    const auto runs = at_place(file_, [&] { return replay_sweep(recording, settings); });
    if (trials_file_) save(recording, runs.back().rows);
    json_ ? print_json(sweep_replay_json(runs)) : print_sweep_replay(runs);
    return runs.back().rule.empty() ? exit_no_result : exit_done;
  }

  void save(const Recording& recording, const std::vector<std::size_t>& rows) const {
    std::vector<Trial> trials;
    for (const std::size_t row : rows) {
      trials.push_back(to_trial(recording, row));
    }
    Recording tried = to_recording(trials);
    tried.objective = recording.objective;
    write_file(*trials_file_, {recording_csv(tried)});
  }

  Summary summarise(const Recording& recording, const std::vector<ReplayRun>& runs,
                    double search_ms) const {
    ReplaySettings baseline = settings_;
    baseline.strategy = "random";
    const std::vector<ReplayRun> random_runs = replay(recording, baseline);
    const auto milestone = [&](std::optional<std::size_t> trials) {
      const std::size_t count = trials.value_or(recording.rows.size());
      const auto score = [&](const std::vector<ReplayRun>& scored) {
        return has_trade_offs() ? mean_coverage(settings_.scores, scored, count)
                                : mean_score(recording, scored, count);
      };
      return Milestone{trials, score(runs), score(random_runs)};
    };
    Summary summary;
    const auto repeats = static_cast<double>(runs.size());
    for (const ReplayRun& run : runs) {
      summary.trials += static_cast<double>(run.rows.size()) / repeats;
      summary.simulated_ms += run.simulated_ms / repeats;
    }
    summary.search_ms_per_trial = search_ms / repeats / std::max(summary.trials, 1.0);
    if (settings_.budget.seconds) {
      summary.milestones = {milestone(std::nullopt)};
      return summary;
    }
    const std::size_t last = runs.front().rows.size();
    for (const std::size_t trials : {25, 50, 100, 200}) {
      if (trials < last) summary.milestones.push_back(milestone(trials));
    }
    summary.milestones.push_back(milestone(last));
    return summary;
  }

  void print_runs_as_json(const Recording& recording, const std::vector<ReplayRun>& runs,
                          const Summary& summary) const {
    JsonOutput scores = JsonOutput::array();
    for (const Milestone& milestone : summary.milestones) {
      scores.push(JsonOutput()
                      .set("trials", milestone.trials)
                      .set("score", milestone.score)
                      .set("random", milestone.random_score));
    }
    JsonOutput repeats = JsonOutput::array();
    for (const ReplayRun& run : runs) {
      JsonOutput json;
      json.set("rows", run.rows)
          .set("simulated_ms", run.simulated_ms)
          .set("finished_ms", run.finished_ms);
      repeats.push(has_trade_offs() ? add_front(json, front_among(recording, &run)) : json);
    }
    JsonOutput json;
    json.set("strategy", settings_.strategy).set("optimum_ms", optimum_ms(recording));
    json.set("objective", recording.objective.value_or("time_ms"));
    if (has_trade_offs()) {
      const ReplayedFront truth = front_among(recording, nullptr);
      const std::vector<FrontMember>& members = truth.front.members;
      json.set("optimum_ms",
               members.empty() ? JsonOutput(nullptr) : members.front().scores.front());
      json.set("objective", truth.front.objectives.front())
          .set("objectives", truth.front.objectives);
      add_front(json.set("requirements", requirements_), truth);
    }
    json.set("scores", scores).set("simulated_ms", summary.simulated_ms);
    print_json(json.set("search_ms_per_trial", summary.search_ms_per_trial).set("runs", repeats));
  }

  std::string optimum_text(const Recording& recording) const {
    if (has_trade_offs()) {
      const Front truth = front_among(recording, nullptr).front;
      if (truth.members.empty()) return "none of them valid and within the requirements";
      if (objectives_.size() > 1)
        return fmt::format("{} of them on the front", truth.members.size());
      return fmt::format("the lowest {} within the requirements {:.4g}", truth.objectives.front(),
                         truth.members.front().scores.front());
    }
    const std::optional<double> optimum = optimum_ms(recording);
    if (!optimum) return "none of them valid";
    return recording.objective
               ? fmt::format("ranked by {}, the lowest {:.4g}", *recording.objective, *optimum)
               : fmt::format("the fastest {:.4g} ms", *optimum);
  }

  void print_table(const Recording& recording, const ReplayRun& last,
                   const Summary& summary) const {
    fmt::print("{}: {} configurations, {}\n\n", file_, recording.rows.size(),
               optimum_text(recording));
    fmt::print("{:>8}  {:>10}  {:>8}\n", "budget", settings_.strategy, "random");
    for (const Milestone& milestone : summary.milestones) {
      fmt::print("{:>8}  {:>10.3f}  {:>8.3f}\n",
                 milestone.trials ? std::to_string(*milestone.trials) : budget_.value_or(""),
                 milestone.score, milestone.random_score);
    }
    fmt::print("\nScore: {} found (repeats: {}).\n",
               objectives_.size() > 1 ? "the share of the front's hypervolume of speeds"
               : recording.objective || !objectives_.empty()
                   ? "the lowest value over the best value"
                   : "the fastest time over the best time",
               settings_.repeats);
    if (summary.simulated_ms > 0) {
      fmt::print("Simulated tuning time: {:.1f} s for {:.0f} trials.\n",
                 summary.simulated_ms / 1000, summary.trials);
    }
    if (!has_trade_offs()) return;
    const ReplayedFront found = front_among(recording, &last);
    if (found.rows.empty()) return;
    const bool is_front = objectives_.size() > 1;
    fmt::print("\nThe last repeat's {}:\n", is_front ? "front" : "best");
    print_front(found.front, is_front ? found.front.members[found.knee].config : Config());
  }

  std::string file_;
  std::optional<std::string> budget_;
  std::optional<std::size_t> batch_;
  ReplaySettings settings_;
  std::size_t seed_ = 0;
  std::vector<std::string> prior_files_;
  std::optional<std::string> trials_file_;
  std::vector<std::string> metrics_;
  std::vector<std::string> objectives_;
  std::vector<std::string> requirements_;
  std::vector<std::string> size_columns_;
  std::optional<std::size_t> keep_;
  std::optional<double> withheld_share_;
  bool json_ = false;
};

}  // namespace

CommandEntry replay_command() {
  return {"replay", "Run the search against recorded times", create<ReplayCommand>};
}

}  // namespace ocltune::cli
