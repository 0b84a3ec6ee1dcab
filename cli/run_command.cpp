#include <fmt/format.h>

#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/config_text.hpp"
#include "ocltune/cli/number_text.hpp"
#include "ocltune/cli/worker_options.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/tuner/results/result_json.hpp"
#include "ocltune/tuner/tuning/inspect.hpp"

namespace ocltune::cli {
namespace {

void print_inspection(const Plan& plan, const Config& changes, const Inspection& inspection) {
  const Trial& trial = inspection.trial;
  fmt::print("Config    {}\n", config_text(plan, inspection.device, trial.config));
  for (const ParameterSpec& parameter : plan.space.parameters) {
    const auto given = changes.find(parameter.name);
    if (given == changes.end() || !parameter.when || !trial.config.contains(parameter.name) ||
        given->second.text() == trial.config.at(parameter.name).text()) {
      continue;
    }
    fmt::print("Note      {}={} is left out, as it applies only when {}\n", parameter.name,
               given->second.text(), parameter.when->text());
  }
  if (!inspection.options.empty()) fmt::print("Options   {}\n", inspection.options);
  if (inspection.build_log.find_first_not_of(" \n") != std::string::npos) {
    fmt::print("Compiler's log\n{}\n", inspection.build_log);
  }
  if (inspection.time_ms) fmt::print("Time      {}\n", time_text(*inspection.time_ms));
  for (const LaunchTime& launch : inspection.launches) {
    fmt::print("            {}  {}\n", time_text(launch.time_ms), launch.kernel);
  }
  if (!trial.metrics.empty()) fmt::print("Metrics   {}\n", to_text(trial.metrics));
  fmt::print("Status    {}\n", status_name(trial.status));
  if (!trial.detail.empty() && trial.detail != inspection.build_log) {
    fmt::print("{}\n", trial.detail);
  }
}

class RunCommand : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("PROBLEM", options_.name, "A problem file or a built-in problem");
    options_.declare_options(arguments);
    arguments.add("--config", config_, "NAME=VALUE...; the other parameters keep their default");
    arguments.add("-o,--outputs", output_folder_,
                  "A folder in which to save each output as NAME.npy");
    worker_.declare(arguments);
    arguments.example("ocltune run examples/transpose/transpose.json --config TILE=32 STAGED=1");
  }

  /// The list after --config has no end, so it takes a PROBLEM that follows it.
  void find_problem() {
    if (!options_.name.empty()) return;
    if (config_.empty() || config_.back().find('=') != std::string::npos) {
      throw Error("PROBLEM is required");
    }
    options_.name = config_.back();
    config_.pop_back();
  }

  int run() override {
    find_problem();
    const Problem problem = options_.open();
    const Config changes = parse_config(config_, problem.plan.space);
    const Inspection inspection =
        inspect(problem, changes, worker_.pool_settings(options_), output_folder_);
    if (options_.json) {
      print_json(trial_json(inspection.trial)
                     .set("outputs_checked", problem.outputs_checked)
                     .set("options", inspection.options)
                     .set("build_log", inspection.build_log)
                     .set("launches", launches_json(inspection.launches)));
    } else {
      print_inspection(problem.plan, changes, inspection);
      if (!problem.outputs_checked) fmt::print("Unchecked its outputs were not checked\n");
    }
    return inspection.trial.status == Status::ok ? exit_done : exit_no_result;
  }

  ProblemOptions options_;
  WorkerOptions worker_;
  std::vector<std::string> config_;
  std::string output_folder_;
};

}  // namespace

CommandEntry run_command() {
  return {"run", "Build, check and time one configuration, for debugging", create<RunCommand>};
}

}  // namespace ocltune::cli
