#include "ocltune/cli/problem_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>

#include "ocltune/device/devices.hpp"
#include "ocltune/kernels/built_in.hpp"
#include "ocltune/measure/worker/worker.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/store/store.hpp"

namespace ocltune::cli {

Scope parse_assignments(const std::vector<std::string>& assignments, const std::string& option) {
  Scope values;
  for (const std::string& group : assignments) {
    std::istringstream items(group);
    for (std::string item; std::getline(items, item, ',');) {
      const std::size_t equals = item.find('=');
      if (equals == std::string::npos || equals == 0 || equals + 1 == item.size()) {
        throw Error(option + " " + group + ": write NAME=VALUE");
      }
      values[item.substr(0, equals)] = Value::from_text(item.substr(equals + 1));
    }
  }
  return values;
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
  arguments.add(
      "--objective", objective,
      "What to minimise: an expression over time_ms, parameters, sizes and a command's metrics");
  arguments.add("--store", store,
                "Default: $OCLTUNE_STORE, else ocltune/store.db under $XDG_DATA_HOME");
  arguments.add("--seed", seed, "Seeds every random choice");
  arguments.flag("--json", json, "Print JSON");
}

Problem ProblemOptions::open() const {
  Scope given = parse_assignments(sizes, "--size");
  for (auto& entry : given) {
    Value& size = entry.second;
    size = at_place("--size " + entry.first, [&] {
      return as_size(size.is_word() ? Expression(size.word()).evaluate({}) : size);
    });
    if (size.number() < 0) throw Error("--size " + entry.first + ": a size cannot be negative");
  }
  Problem problem = open_problem(name, given, input);
  if (objective) {
    problem.objective = at_place("--objective", [&] { return Expression(*objective); });
  }
  if (problem.objective && problem.objective->text() == "time_ms") problem.objective.reset();
  return problem;
}

std::filesystem::path ProblemOptions::store_path() const {
  return store ? std::filesystem::path(*store) : default_store_path();
}

DeviceInfo ProblemOptions::device_for(const Problem& problem) const {
  return problem.traits.uses_device ? describe_for(problem, select_device(device))
                                    : describe_host();
}

}  // namespace ocltune::cli
