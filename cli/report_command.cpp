#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "ocltune/analysis/report/report.hpp"
#include "ocltune/base/files.hpp"
#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/output_guard.hpp"
#include "ocltune/cli/problem_folder.hpp"
#include "ocltune/cli/training_options.hpp"
#include "ocltune/device/device_name.hpp"
#include "ocltune/device/devices.hpp"
#include "ocltune/draft/capture/expected_gain.hpp"
#include "ocltune/kernels/probe/probe.hpp"
#include "ocltune/runtime/device_match.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/store/deploy/known_bests.hpp"

namespace ocltune::cli {
namespace {

namespace fs = std::filesystem;

/// Its name, unless that would select another device.
std::string selector_for(const Device& device) {
  return select_device(device.info.name).index == device.index ? device.info.name
                                                               : std::to_string(device.index);
}

class ReportCommand : public Command {
  void declare(Arguments& arguments) override {
    arguments.require("SOURCE", options_.name,
                      "A problem whose results are in the store, a folder of them, or a recording");
    arguments.require("-o,--output", output_, "The HTML file to write");
    options_.declare_options(arguments);
    arguments.example("ocltune report examples/transpose/transpose.json -o transpose.html");
  }

  int run() override {
    refuse_to_replace(output_, {options_.name, options_.store_path(), options_.input.value_or("")});
    if (!output_.ends_with(".html")) refuse_to_replace_other_kinds(output_, page_output);
    if (names_folder(options_)) return write_folder_page();
    const report::Report report =
        options_.is_problem() ? stored_report(options_, options_.open()) : recorded_report();
    write_file(output_, {report::page_of(report, options_.seed)});
    if (options_.json) {
      JsonOutput json;
      json.set("file", output_).set("name", report.name).set("trials", report.data.rows.size());
      json.set("device", report.device ? JsonOutput(report.device->name) : nullptr);
      print_json(json.set("winner", report.winner ? JsonOutput(report.winner->config) : nullptr));
    } else {
      fmt::print(stderr, "Wrote {}: {}{} (trials: {})\n", output_, report.name,
                 report.device ? " on " + report.device->name : "", report.data.rows.size());
    }
    return exit_done;
  }

  int write_folder_page() const {
    ProblemFolder folder = open_folder(options_);
    std::size_t tuned = 0;
    for (std::size_t at = 0; at < folder.options.size(); ++at) {
      report::FolderPart& part = folder.report.parts[at];
      refuse_to_replace(output_, {folder.options[at].name});
      try {
        const Problem problem = folder.options[at].open();
        part.report = stored_report(folder.options[at], problem);
        Store store(options_.store_path());
        std::vector<BestEntry> bests = current_bests(problem, stored_bests(problem, store));
        std::erase_if(bests, [&](const BestEntry& best) {
          return !is_same_device(best.device, part.report->device.value());
        });
        const capture::ExpectedGain gain = capture::expected_gain(problem, bests);
        part.speedup = gain.speedup;
        part.note = gain.note;
      } catch (const Error& error) {
        part.note = error.what();
        continue;
      }
      ++tuned;
      // The options of a winner are for exec to apply, not for pasting into the program.
      if (part.time_ms > 0) part.report->paste_lines.clear();
    }
    if (tuned == 0) throw Error(options_.name + ": " + folder.report.parts.front().note);
    write_file(output_, {report::page_of(folder.report)});
    if (options_.json) {
      print_json(
          JsonOutput().set("file", output_).set("name", options_.name).set("problems", tuned));
    } else {
      fmt::print(stderr, "Wrote {}: {} (tuned problems: {})\n", output_, options_.name, tuned);
    }
    return exit_done;
  }

  report::Report recorded_report() const {
    auto [subject, data] = options_.read();
    report::Report report = report::report_of(subject.name, std::move(data));
    report.objective = subject.objective;
    if (report.objective && report.winner) report.winner->time_ms.reset();
    return report;
  }

  static report::Report stored_report(const ProblemOptions& options, const Problem& problem) {
    Store store(options.store_path());
    const auto [device, selector] =
        choose(options, problem, report::devices_with_results(problem, store));
    report::Report report = report::report_of(problem, device, store);
    report.ceilings = ceilings_of(store.limits(device).value_or(Scope()));
    const bool is_file =
        fs::path(options.name).has_extension() || fs::path(options.name).has_parent_path();
    report.origin.problem = is_file ? fs::absolute(options.name).string() : options.name;
    if (options.input) report.origin.input = fs::absolute(*options.input);
    if (problem.traits.uses_device) report.origin.device = selector;
    return report;
  }

  /// The device that `tune` would take, if it has results; else the first stored one that fits
  /// --device. With it, what selects it again.
  static std::pair<DeviceInfo, std::string> choose(const ProblemOptions& options,
                                                   const Problem& problem,
                                                   const std::vector<DeviceInfo>& stored) {
    std::optional<Device> here;
    try {
      if (problem.traits.uses_device) {
        here = select_device(options.device);
      } else if (options.device.empty()) {
        here = {.info = describe_host()};
      }
    } catch (const Error&) {
      // Imported results can be shown on a machine without their device, or without OpenCL.
    }
    for (const DeviceInfo& device : stored) {
      if (here && is_same_device(device, here->info) && device.driver == here->info.driver) {
        return {device, problem.traits.uses_device ? selector_for(*here) : ""};
      }
    }
    const bool is_index = here && Value::from_text(options.device) == here->index;
    std::set<std::string> names;
    for (const DeviceInfo& device : stored) {
      if (!is_index && is_named_by(device, options.device)) return {device, device.name};
      names.insert(device.name);
    }
    throw Error(fmt::format("--device: the store holds no results of {} on {}; choose from:\n  {}",
                            problem.plan.name, in_quotes(options.device),
                            fmt::join(names, "\n  ")));
  }

  TrainingOptions options_;
  std::string output_;
};

}  // namespace

CommandEntry report_command() {
  return {"report", "Write one self-contained HTML page of a tuning", create<ReportCommand>};
}

}  // namespace ocltune::cli
