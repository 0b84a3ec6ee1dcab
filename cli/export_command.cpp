#include <fmt/format.h>

#include <set>

#include "ocltune/base/files.hpp"
#include "ocltune/base/json_output.hpp"
#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/output_guard.hpp"
#include "ocltune/cli/problem_options.hpp"
#include "ocltune/device/devices.hpp"
#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/runtime/device_match.hpp"
#include "ocltune/runtime/problem_choice.hpp"
#include "ocltune/runtime/problem_match.hpp"
#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/store/deploy/transfer.hpp"
#include "ocltune/store/formats/t4_writer.hpp"
#include "ocltune/tuner/tuning/deployment.hpp"

namespace ocltune::cli {
namespace {

/// Better now than in the application.
void warn_of_surprises(const std::vector<ProblemBests>& problems) {
  std::set<std::pair<std::string, std::string>> sources;
  for (const ProblemBests& entries : problems) {
    sources.emplace(entries.front().plan.name, entries.front().source_hash);
  }
  for (const auto& [name, hash] : sources) {
    try {
      const ChosenProblem chosen = choose_problem(problems, name, hash);
      if (chosen.lacks_pick) {
        fmt::print(stderr, "A plain look-up of {} gives the default, as {}.\n", name,
                   chosen.why_untuned);
      }
    } catch (const Error& error) {
      fmt::print(stderr, "For an application, {}.\n", error.what());
    }
  }
}

class ExportCommand : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("PROBLEM", options_.name, "Only this problem, as it now is; default: all");
    arguments.add("-o,--output", output_,
                  "The file to write, or to add bests to; default: standard output");
    arguments.flag("--replace", replace_, "Leave out the bests that the file holds");
    arguments.add("--pick", pick_,
                  "What an application gets from a front, or from a tuning with --require: knee, "
                  "an objective or a limit");
    arguments.flag("--trials", trials_, "Write the problem's trials as a recording (CSV)");
    arguments.choice("--format", format_, {"bests", "csv", "t4"},
                     "The best configurations, or the trials as CSV or as T4 results");
    options_.declare_options(arguments);
    arguments.example("ocltune export -o bests.json");
  }

  int run() override {
    check_output();
    Store store(options_.store_path());
    if (writes_trials()) {
      const Study study = chosen_study(store);
      Recording recording = export_trials(store, study);
      recording.outputs_checked = options_.name.empty()
                                      ? !is_unchecked_kernel(store.bests().front())
                                      : options_.open().outputs_checked;
      write(format_ == "t4" ? recording_t4(recording, study.device) : recording_csv(recording),
            "trials", recording.rows.size());
      return exit_done;
    }
    return write_bests(store);
  }

  int write_bests(Store& store) const {
    const std::optional<Problem> problem =
        options_.name.empty() ? std::nullopt : std::optional(options_.open());
    const ExportedBests exported =
        export_bests(store, chosen_bests(store, problem),
                     {output_, replace_, problem ? &*problem : nullptr, pick_});
    if (exported.stale > 0) {
      fmt::print(stderr,
                 "Left out, as their problem files have been edited since: {}. Tune those again.\n",
                 exported.stale);
    }
    if (exported.added == 0) {
      fmt::print(stderr, "ocltune: {} holds no such bests that are current; tune or import first\n",
                 options_.store_path().string());
      if (exported.is_written)
        fmt::print(stderr, "What {} holds was brought up to date.\n", *output_);
      return exit_no_result;
    }
    const std::string text = bests_file_text(exported.entries);
    warn_of_surprises(parse_bests_file(text));
    output_ ? report("bests", exported.entries.size()) : fmt::print("{}", text);
    return exit_done;
  }

  bool writes_trials() const { return trials_ || format_ != "bests"; }

  void check_output() const {
    if (!pick_.empty() && (options_.name.empty() || writes_trials()))
      throw Error("--pick is for the bests of one PROBLEM");
    refuse_to_replace(output_, {options_.name, options_.store_path(), options_.input.value_or("")});
    if (writes_trials()) {
      return refuse_to_replace_other_kinds(output_, format_ == "t4" ? t4_output : csv_output);
    }
    if (output_ && (output_->ends_with(".csv") || output_->ends_with(".csv.gz"))) {
      throw Error("bests are written as JSON; add --trials for CSV, or name a .json file");
    }
    refuse_to_replace_other_kinds(output_, bests_output);
  }

  Study chosen_study(Store& store) const {
    if (!options_.name.empty()) {
      const Problem problem = options_.open();
      return study_of(problem, options_.device_for(problem));
    }
    const std::vector<BestEntry> bests = store.bests();
    const std::vector<Study> studies =
        bests.size() == 1 ? store.studies(bests.front().plan.name) : std::vector<Study>{};
    if (studies.size() != 1) {
      throw Error("to export trials, name the PROBLEM, with its sizes and device");
    }
    return studies.front();
  }

  std::vector<BestEntry> chosen_bests(Store& store, const std::optional<Problem>& problem) const {
    std::vector<BestEntry> entries;
    if (problem) {
      entries = options_.states_goal()
                    ? current_bests(*problem, stored_bests(*problem, store))
                    : bests_and_trade_offs(*problem, stored_bests(*problem, store));
      const bool has_sizes = !options_.sizes.empty() || options_.input;
      std::erase_if(entries, [&](const BestEntry& entry) {
        return has_sizes ? entry.plan.sizes != problem->plan.sizes
                         : names_of(entry.plan.sizes) != names_of(problem->plan.sizes);
      });
      const std::string deployed = deployed_name(problem->plan.name);
      for (const std::string& name : {deployed, deployed + "-copies"}) {
        std::ranges::move(store.bests(name), std::back_inserter(entries));
      }
    } else if (!options_.sizes.empty() || options_.input || options_.states_goal()) {
      throw Error("--size, --input, --objective and --require need a PROBLEM");
    } else {
      entries = store.bests();
    }
    if (!options_.device.empty()) {
      const DeviceInfo device = select_device(options_.device).info;
      std::erase_if(entries,
                    [&](const BestEntry& entry) { return !is_same_device(entry.device, device); });
    }
    return entries;
  }

  void write(const std::string& text, const std::string& what, std::size_t count) const {
    if (!output_) return fmt::print("{}", text);
    write_file(*output_, {text});
    report(what, count);
  }

  void report(const std::string& what, std::size_t count) const {
    if (options_.json) return print_json(JsonOutput().set("file", *output_).set(what, count));
    fmt::print(stderr, "Wrote {} ({}: {})\n", *output_, what, count);
  }

  ProblemOptions options_;
  std::optional<std::string> output_;
  std::string pick_;
  std::string format_ = "bests";
  bool trials_ = false;
  bool replace_ = false;
};

}  // namespace

CommandEntry export_command() {
  return {"export", "Write the best configurations, or trials, to a file", create<ExportCommand>};
}

}  // namespace ocltune::cli
