#include <fmt/format.h>

#include <algorithm>

#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/config_text.hpp"
#include "ocltune/cli/number_text.hpp"
#include "ocltune/cli/worker_options.hpp"
#include "ocltune/kernels/built_in.hpp"
#include "ocltune/problem/goal.hpp"
#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/tuner/results/result_json.hpp"
#include "ocltune/tuner/tuning/check.hpp"

namespace ocltune::cli {
namespace {

JsonOutput entries_json(const std::vector<CheckedEntry>& entries) {
  JsonOutput list = JsonOutput::array();
  for (const CheckedEntry& entry : entries) {
    const std::string reason = entry.failure + entry.skipped;
    JsonOutput json;
    json.set("sizes", entry.sizes).set("config", entry.config);
    json.set("result", reason.empty() ? "passed" : entry.failure.empty() ? "skipped" : "failed");
    json.set("reason", reason.empty() ? nullptr : JsonOutput(reason));
    list.push(json.set("speedup", entry.speedup ? speedup_json(*entry.speedup) : nullptr));
  }
  return list;
}

/// Which parameters apply can depend on the sizes.
std::string checked_config_text(const CheckedEntry& entry, const Choice& choice) {
  if (!choice.entry) return to_text(entry.config);
  Plan plan = choice.entry->plan;
  plan.sizes = entry.sizes;
  return config_text(plan, choice.entry->device, entry.config);
}

void print_entry(const CheckedEntry& entry, const Choice& choice) {
  const std::string config = checked_config_text(entry, choice);
  const std::string place = entry.sizes.empty() ? "" : "at " + to_text(entry.sizes) + ": ";
  if (!entry.failure.empty()) return fmt::print("Failed    {}{}\n", place, entry.failure);
  if (!entry.skipped.empty()) {
    return fmt::print("Skipped   {}{}, as {}\n", place, config, entry.skipped);
  }
  fmt::print("Passed    {}{} is current and right\n", place, config);
  if (entry.speedup) fmt::print("Speedup   {}\n", speedup_text(*entry.speedup));
}

class CheckCommand : public Command {
  void declare(Arguments& arguments) override {
    options_.declare(arguments);
    arguments.add("--bests", file_, "An exported file to check, in place of the store");
    arguments.choice("--accept", accepted_, matches_, "The loosest match that counts as current");
    worker_.declare(arguments);
    arguments.example("ocltune check examples/transpose/transpose.json --bests bests.json");
  }

  int run() override {
    const Problem problem = options_.open();
    const auto accepted = std::ranges::find(matches_, accepted_) - matches_.begin();
    const auto problem_at = [&](const Scope& sizes) {
      Problem resized = open_problem(options_.name, sizes);
      set_objectives(resized, objectives_of(problem));
      set_requirements(resized, problem.requirements);
      return resized;
    };
    const CheckResult result =
        check_best(problem, file_ ? read_bests_file(*file_) : bests_in_store(problem),
                   {worker_.pool_settings(options_), static_cast<Match>(accepted), options_.seed,
                    options_.sizes.empty() && !options_.input, problem_at, options_.store_path()});
    if (!result.store_error.empty()) {
      fmt::print(stderr, "ocltune: the failure was not recorded: {}\n", result.store_error);
    }
    const Choice& choice = result.choice;
    const bool passed = result.failure.empty();
    if (options_.json) {
      JsonOutput json;
      json.set("passed", passed).set("reason", passed ? nullptr : JsonOutput(result.failure));
      json.set("config", choice.config).set("match", match_name(choice.match));
      json.set("speedup", result.speedup ? speedup_json(*result.speedup) : nullptr);
      json.set("from", choice.entry ? entry_json(*choice.entry) : nullptr);
      print_json(json.set("entries", entries_json(result.entries)));
    } else {
      for (const CheckedEntry& entry : result.entries) print_entry(entry, choice);
    }
    return passed ? exit_done : exit_no_result;
  }

  std::vector<BestEntry> bests_in_store(const Problem& problem) const {
    Store store(options_.store_path());
    return known_bests(problem, store);
  }

  const std::vector<std::string> matches_ = {
      match_name(Match::exact), match_name(Match::other_size), match_name(Match::other_driver),
      match_name(Match::similar_device)};
  ProblemOptions options_;
  WorkerOptions worker_;
  std::optional<std::string> file_;
  std::string accepted_ = "exact";
};

}  // namespace

CommandEntry check_command() {
  return {"check", "Are the stored bests still current, right and fast?", create<CheckCommand>};
}

}  // namespace ocltune::cli
