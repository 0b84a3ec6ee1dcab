#include <fmt/format.h>

#include <algorithm>

#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/compare_summary.hpp"
#include "ocltune/cli/progress_line.hpp"
#include "ocltune/cli/sweep_options.hpp"
#include "ocltune/cli/worker_options.hpp"
#include "ocltune/kernels/built_in.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::cli {
namespace {

constexpr std::size_t most_swept_values = 64;

/// The problem at each value of "NAME=a,b,c", in rising order.
std::vector<Problem> open_sweep(const ProblemOptions& options, const std::string& sweep) {
  const auto [name, values] = parse_sweep(sweep);
  if (values.size() > most_swept_values) {
    throw Error(fmt::format("give at most {} values", most_swept_values));
  }
  if (values.size() < 2) throw Error("give at least two different values; for one, use --size");
  std::vector<Problem> problems;
  for (const Value& value : values) {
    ProblemOptions at_value = options;
    at_value.sizes.push_back(name + "=" + value.text());
    problems.push_back(at_value.open());
  }
  return problems;
}

class CompareCommand : public Command {
  void declare(Arguments& arguments) override {
    options_.declare(arguments);
    search_.declare(arguments);
    arguments.add("--sweep", sweep_, "NAME=a,b,c: compare at each of these values of one size");
    arguments.example(
        "ocltune compare mi --sweep sequences=16,128,1024 --budget 30s\n\n"
        "Without --device, every device is compared. The budget is for each device and size.");
  }

  int run() override {
    // Every size is opened first, so that a bad one is refused before any tuning.
    const std::vector<Problem> problems =
        sweep_ ? at_place("--sweep " + *sweep_, [&] { return open_sweep(options_, *sweep_); })
               : std::vector{options_.open()};
    TuneSettings settings = search_.tune_settings(options_);
    settings.problem_at = built_in_at(problems.front(), options_.input);
    ComparisonReport report{problems.front().plan, list_devices()};
    report.devices =
        options_.device.empty() ? report.installed : std::vector{select_device(options_.device)};
    if (sweep_) report.swept = parse_sweep(*sweep_).first;
    report.comparisons =
        compare_sizes(problems, report.devices, settings, [&](const Problem& problem) {
          clear_progress_line();
          if (sweep_) fmt::print(stderr, "Comparing at {}\n", to_text(problem.plan.sizes));
        });
    clear_progress_line();
    if (options_.json) {
      print_json(comparison_json(report));
    } else {
      print_comparison(report);
    }
    const auto has_result = [](const Comparison& comparison) {
      return fastest_row(comparison, &ComparisonRow::total) != nullptr;
    };
    return std::ranges::all_of(report.comparisons, has_result) ? exit_done : exit_no_result;
  }

  ProblemOptions options_;
  SearchOptions search_;
  std::optional<std::string> sweep_;
};

}  // namespace

CommandEntry compare_command() {
  return {"compare", "Time each device, tuned for itself, beside the host baseline",
          create<CompareCommand>};
}

}  // namespace ocltune::cli
