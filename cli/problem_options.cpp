#include "ocltune/cli/problem_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>

#include <mutex>

#include "ocltune/cli/quantities.hpp"
#include "ocltune/device/devices.hpp"
#include "ocltune/draft/variants.hpp"
#include "ocltune/kernels/built_in.hpp"
#include "ocltune/measure/worker/worker.hpp"
#include "ocltune/problem/goal.hpp"
#include "ocltune/space/assignments.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/store/store.hpp"

namespace ocltune::cli {

namespace {

std::vector<Assignment> read_option(const std::vector<std::string>& groups,
                                    const std::string& option) {
  std::vector<Assignment> all;
  for (const std::string& group : groups) {
    at_place(option + " " + group,
             [&] { std::ranges::move(read_assignments(group, ','), std::back_inserter(all)); });
  }
  return all;
}

/// Where a parameter lists the word '1.10', typing that does not mean the number 1.1.
bool lists_word(const SpaceSpec& space, const std::string& name, const std::string& word) {
  const auto parameter = std::ranges::find(space.parameters, name, &ParameterSpec::name);
  if (parameter == space.parameters.end() || !parameter->values.names().empty()) return false;
  const Value values = parameter->values.evaluate({});
  return values.is_list() && std::ranges::count(values.list(), Value(word)) > 0;
}

}  // namespace

Scope parse_sizes(const std::vector<std::string>& assignments) {
  Scope sizes;
  for (const auto& [name, value, text] : read_option(assignments, "--size")) {
    if (text.empty()) throw Error("--size " + name + "=: write NAME=VALUE");
    const auto [earlier, is_new] = sizes.emplace(name, value);
    const bool is_list = text.find(',') < text.find('(') && !text.starts_with('[');
    if (!is_list && (is_new || earlier->second == value)) continue;
    throw Error(fmt::format(
        "--size gives {0} more than one value; run the command once for each, or sweep them with "
        "`ocltune tune PROBLEM --sweep {0}={1}{2}`",
        name, is_new ? "" : earlier->second.text() + ",", text));
  }
  return sizes;
}

Config parse_config(const std::vector<std::string>& assignments, const SpaceSpec& space) {
  Config config;
  for (const auto& [name, value, text] : read_option(assignments, "--config")) {
    const bool is_word = value.is_number() && lists_word(space, name, text);
    config[name] = is_word ? Value(text) : value;
  }
  return config;
}

void ProblemOptions::declare(Arguments& arguments) {
  arguments.require(
      "PROBLEM", name,
      fmt::format("A problem file, or a built-in one: {}", fmt::join(built_in_names(), ", ")));
  declare_options(arguments);
}

void ProblemOptions::declare_options(Arguments& arguments) {
  arguments.add("--device", device,
                "An index, cpu, gpu or part of a name, and for tune also all, gpus or a list; "
                "default: the first GPU, else the first device");
  arguments.repeated("--size", sizes, "NAME=N, in place of one of the problem's sizes");
  arguments.add("--input", input, "The alignment, for mi");
  arguments.repeated("--objective", objectives,
                     "What to minimise: an expression over time_ms, metrics, parameters and sizes; "
                     "give several for their Pareto front");
  arguments.repeated("--require", requirements,
                     "A limit that the winner must meet, such as 'power_w < 100'");
  arguments.repeated("--metrics", metrics,
                     "NAME,...: a kernel's metrics to measure, such as energy_j; or a recording's "
                     "columns that are metrics");
  arguments.add("--store", store,
                "Default: $OCLTUNE_STORE, else ocltune/store.db under $XDG_DATA_HOME");
  arguments.add("--seed", seed, "Seeds every random choice");
  arguments.flag("--no-check", no_check, "Compare no outputs; the results are marked as unchecked");
  arguments.flag("--json", json, "Print JSON");
}

Problem ProblemOptions::open() const {
  Scope given = parse_sizes(sizes);
  for (auto& entry : given) {
    Value& size = entry.second;
    size = at_place("--size " + entry.first, [&] {
      return as_size(size.is_word() ? Expression(size.word()).evaluate({}) : size);
    });
    if (size.number() < 0) throw Error("--size " + entry.first + ": a size cannot be negative");
  }
  Problem problem = open_problem(name, given, input);
  set_goal(problem, objectives, requirements, "--");
  problem.metrics = split_names(metrics);
  if (problem.wants_variants) problem = with_variants(problem, device).problem;
  if (no_check) leave_unchecked(problem);
  return problem;
}

std::filesystem::path ProblemOptions::store_path() const {
  std::filesystem::path path = store ? std::filesystem::path(*store) : default_store_path();
  static std::once_flag cautioned;
  std::call_once(cautioned, [&] {
    if (const auto caution = lock_caution(path)) fmt::print(stderr, "ocltune: {}.\n", *caution);
  });
  return path;
}

DeviceInfo ProblemOptions::device_for(const Problem& problem) const {
  return problem.traits.uses_device ? describe_for(problem, select_device(device))
                                    : describe_host();
}

}  // namespace ocltune::cli
