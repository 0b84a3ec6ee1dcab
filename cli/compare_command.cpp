#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/compare_summary.hpp"
#include "ocltune/cli/progress_line.hpp"
#include "ocltune/cli/worker_options.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::cli {
namespace {

constexpr std::ptrdiff_t most_swept_values = 64;

std::string swept_name(const std::string& sweep) { return sweep.substr(0, sweep.find('=')); }

/// The problem at each value of "NAME=a,b,c", in rising order.
std::vector<Problem> open_sweep(const ProblemOptions& options, const std::string& sweep) {
  const std::string name = swept_name(sweep);
  if (!is_identifier(name) || std::ranges::count(sweep, '=') != 1) {
    throw Error("write NAME=a,b,c for one of the problem's sizes");
  }
  if (std::ranges::count(sweep, ',') >= most_swept_values) {
    throw Error(fmt::format("give at most {} values", most_swept_values));
  }
  std::map<Value, Problem> by_size;
  std::istringstream values(sweep.substr(name.size() + 1));
  for (std::string value; std::getline(values, value, ',');) {
    ProblemOptions at_value = options;
    at_value.sizes.push_back(name + "=" + value);
    const Problem problem = at_value.open();
    by_size.emplace(problem.plan.sizes.at(name), problem);
  }
  if (by_size.size() < 2) throw Error("give at least two different values; for one, use --size");
  std::vector<Problem> problems;
  problems.reserve(by_size.size());
  for (auto& [size, problem] : by_size) problems.push_back(std::move(problem));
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
    const TuneSettings settings = search_.tune_settings(options_);
    ComparisonReport report{problems.front().plan.name, list_devices()};
    report.devices =
        options_.device.empty() ? report.installed : std::vector{select_device(options_.device)};
    if (sweep_) report.swept = swept_name(*sweep_);
    for (const Problem& problem : problems) {
      if (sweep_) fmt::print(stderr, "Comparing at {}\n", to_text(problem.plan.sizes));
      report.comparisons.push_back(compare(problem, report.devices, settings));
      clear_progress_line();
    }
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
