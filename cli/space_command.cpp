#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "ocltune/base/json_output.hpp"
#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/problem_options.hpp"
#include "ocltune/cli/roofline_text.hpp"

namespace ocltune::cli {
namespace {

/// Loading a driver takes longer than listing most spaces, so it is done only where it matters.
bool depends_on_device(const Plan& plan) {
  std::vector<std::string> texts;
  for (const ParameterSpec& parameter : plan.space.parameters) {
    texts.push_back(parameter.values.text() + (parameter.when ? parameter.when->text() : ""));
  }
  for (const Define& define : plan.space.defines) texts.push_back(define.value.text());
  for (const Expression& constraint : plan.space.constraints) texts.push_back(constraint.text());
  if (plan.stated_default) texts.push_back(to_text(*plan.stated_default));
  return std::ranges::any_of(
      texts, [](const std::string& text) { return text.find("device") != std::string::npos; });
}

std::vector<Config> sample_configs(const Space& space, std::size_t wanted, std::uint64_t seed) {
  Random random(seed);
  std::set<Point> points;
  for (std::size_t draws = 0; draws < 20 * wanted && points.size() < wanted; ++draws) {
    points.insert(space.sample(random));
  }
  std::vector<Config> configs;
  configs.reserve(points.size());
  for (const Point& point : points) configs.push_back(space.config(point));
  return configs;
}

std::string count_text(double count) {
  return count < 0x1p53 ? fmt::format("{:.0f}", count) : fmt::format("{:.4g}", count);
}

class SpaceCommand : public Command {
  void declare(Arguments& arguments) override {
    options_.declare(arguments);
    arguments.add("--sample", samples_, "How many configurations to show");
    arguments.example("ocltune space examples/transpose/transpose.json --size rows=4096");
  }

  int run() override {
    const Problem problem = options_.open();
    const Space space = open_space(
        problem, depends_on_device(problem.plan) ? options_.device_for(problem) : DeviceInfo{});
    const SpaceCount count = space.count();
    const std::vector<Config> samples =
        sample_configs(space, std::min<std::size_t>(samples_, 100'000), options_.seed);
    const VariantFloors floors =
        variant_floors(problem, space, options_.device, options_.store_path(), print_note);
    if (options_.json) {
      JsonOutput parameters;
      for (const Parameter& parameter : space.parameters()) {
        parameters.set(parameter.name, parameter.values);
      }
      JsonOutput json;
      json.set("problem", problem.plan.name)
          .set("valid", as_size(count.valid))
          .set("exact", count.exact);
      json.set("combinations", as_size(count.combinations))
          .set("parameters", parameters)
          .set("samples", samples);
      add_floors(json, floors);
      print_json(json);
      return exit_done;
    }
    fmt::print("{}: {}{} valid configurations of {} combinations\n", problem.plan.name,
               count.exact ? "" : "about ", count_text(count.valid),
               count_text(count.combinations));
    for (const auto& [name, values] : space.parameters()) {
      std::vector<std::string> shown;
      for (const Value& value : values) shown.push_back(value.text());
      if (shown.size() > 12) *shown.erase(shown.begin() + 8, shown.end() - 2) = "...";
      fmt::print("  {} ({}): {}\n", name, values.size(), fmt::join(shown, ", "));
    }
    if (!samples.empty()) fmt::print("For example:\n");
    for (const Config& config : samples) fmt::print("  {}\n", to_text(config));
    print_floors(floors);
    if (!problem.why_not_runnable.empty()) {
      fmt::print("It cannot be tuned: {}\n", problem.why_not_runnable);
    }
    return exit_done;
  }

  ProblemOptions options_;
  std::size_t samples_ = 5;
};

}  // namespace

CommandEntry space_command() {
  return {"space", "Count and sample a problem's configurations", create<SpaceCommand>};
}

}  // namespace ocltune::cli
