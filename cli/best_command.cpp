#include <fmt/format.h>

#include <algorithm>

#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/config_text.hpp"
#include "ocltune/cli/front_output.hpp"
#include "ocltune/cli/launch_output.hpp"
#include "ocltune/cli/number_text.hpp"
#include "ocltune/cli/problem_options.hpp"
#include "ocltune/runtime/problem_match.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/tuner/results/result_json.hpp"

namespace ocltune::cli {
namespace {

/// A host program includes it too, so it has the values that only shape the launch.
std::string header_text(Plan plan, const Scope& scope, Match match) {
  plan.launch_only.clear();
  std::string text = fmt::format("/* Written by ocltune best. Match: {}. */\n", match_name(match));
  for (const auto& [name, value] : macros(plan, scope)) {
    text += fmt::format("#define {} {}\n", name, value);
  }
  return text;
}

class BestCommand : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("PROBLEM", options_.name,
                  "A problem file or a built-in problem; without one, every best is listed");
    options_.declare_options(arguments);
    arguments.add("--bests", file_, "An exported file to look in, in place of the store");
    arguments.add("--pick", pick_,
                  "From a front: knee, one of its objectives, or a limit such as 'power_w < 100'");
    arguments.choice("--format", format_, {"text", "defines", "header", "source"},
                     "Build options, a C header, or the source with its includes inlined");
    arguments.example("ocltune best examples/transpose/transpose.json --format defines");
  }

  int run() override {
    if (options_.json && format_ != "text") throw Error("give either --json or --format");
    if (options_.name.empty()) return list();
    const Problem problem = options_.open();
    if (format_ == "source") {
      if (!problem.traits.uses_device)
        throw Error(problem.origin + ": a command has no OpenCL source");
      fmt::print("{}", problem.source);
      return exit_done;
    }
    const DeviceInfo device = options_.device_for(problem);
    const Choice choice = choose(problem, device);
    const bool is_asked_for = !pick_.empty() || !problem.requirements.empty();
    if (is_asked_for && !choice.entry) {
      fmt::print(stderr, "ocltune: nothing is known to suit that here: {}\n", choice.reason);
      return exit_no_result;
    }
    print(problem, device, choice);
    return exit_done;
  }

  Choice choose(const Problem& problem, const DeviceInfo& device) const {
    if (file_) return find_best(problem, device, read_bests_file(*file_), pick_);
    Store store(options_.store_path());
    return find_best(problem, device, store, pick_);
  }

  void print(const Problem& problem, const DeviceInfo& device, const Choice& choice) const {
    const Plan& plan = problem.plan;
    const Scope scope = full_scope(plan.space, constants_of(plan.sizes, device), choice.config);
    const std::string options = build_options(plan, scope);
    const bool is_exact = choice.match == Match::exact;
    if (options_.json) {
      JsonOutput json;
      json.set("problem", plan.name).set("device", device.name).set("sizes", plan.sizes);
      json.set("config", choice.config).set("match", match_name(choice.match));
      json.set("time_ms", is_exact ? JsonOutput(choice.entry->time_ms) : nullptr);
      json.set("options", options).set("from", choice.entry ? entry_json(*choice.entry) : nullptr);
      add_launches(json, plan, scope);
      print_json(json.set("reason", choice.entry ? nullptr : JsonOutput(choice.reason)));
    } else if (format_ != "text") {
      if (!is_exact) fmt::print(stderr, "Match: {}\n", match_text(choice));
      fmt::print("{}",
                 format_ == "header" ? header_text(plan, scope, choice.match) : options + "\n");
    } else {
      fmt::print("Config    {}\nMatch     {}\n", config_text(plan, device, choice.config),
                 match_text(choice));
      if (is_exact) fmt::print("Time      {}\n", time_text(choice.entry->time_ms));
      if (is_exact && !choice.entry->metrics.empty())
        fmt::print("Metrics   {}\n", to_text(choice.entry->metrics));
      if (is_exact && choice.entry->speedup) {
        fmt::print("Speedup   {}\n", speedup_text(*choice.entry->speedup));
      }
      if (problem.traits.has_build_options) fmt::print("Options   {}\n", options);
    }
  }

  int list() const {
    if (format_ != "text" || !pick_.empty()) throw Error("--format and --pick need a PROBLEM");
    std::vector<BestEntry> entries =
        file_ ? read_bests_file(*file_) : Store(options_.store_path()).bests();
    std::ranges::sort(entries, [](const BestEntry& left, const BestEntry& right) {
      return std::tie(left.plan.name, left.device.name, left.plan.sizes, left.measured_at) <
             std::tie(right.plan.name, right.device.name, right.plan.sizes, right.measured_at);
    });
    if (options_.json) {
      JsonOutput list = JsonOutput::array();
      for (const BestEntry& entry : entries) list.push(entry_json(entry));
      print_json(JsonOutput().set("bests", list));
      return exit_done;
    }
    if (entries.empty()) fmt::print("Nothing has been tuned yet.\n");
    for (const BestEntry& entry : entries) {
      fmt::print("{}\n  {}\n  {}{}, {}@{:.8}, {:.10}{}{}\n", entry_place(entry),
                 config_text(entry.plan, entry.device, entry.config), time_text(entry.time_ms),
                 entry.speedup ? ", " + speedup_text(*entry.speedup) : "", entry.plan.name,
                 problem_id(entry), entry.measured_at, entry.stale ? ", stale" : "",
                 is_unchecked_kernel(entry) ? ", outputs not checked" : "");
      if (!entry.front.members.empty()) print_front(entry.front, entry.config);
      if (entry.serves) {
        fmt::print("  serves {}\n",
                   entry.serves->empty() ? "all sizes" : condition_text(*entry.serves));
      }
      for (const std::string& file : entry.problem_files) fmt::print("  from {}\n", file);
    }
    return exit_done;
  }

  ProblemOptions options_;
  std::optional<std::string> file_;
  std::string pick_;
  std::string format_ = "text";
};

}  // namespace

CommandEntry best_command() {
  return {"best", "Look up the best configuration, or list the store", create<BestCommand>};
}

}  // namespace ocltune::cli
