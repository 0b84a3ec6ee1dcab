#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/cli/command_line.hpp"
#include "ocltune/problem/problem.hpp"

namespace ocltune::cli {

/// "NAME=VALUE", as --size and --config take them; several may be joined by commas.
/// A size with two different values throws Error.
Scope parse_sizes(const std::vector<std::string>& assignments);
Config parse_config(const std::vector<std::string>& assignments, const SpaceSpec& space);

/// What every command that takes a PROBLEM has: --device, --size, --input, --objective, --require,
/// --store, --seed, --no-check and --json.
struct ProblemOptions {
  std::string name;
  std::string device;
  std::vector<std::string> sizes;
  std::optional<std::string> input;
  std::vector<std::string> objectives;
  std::vector<std::string> requirements;
  std::vector<std::string> metrics;
  std::optional<std::string> store;
  std::size_t seed = 0;
  bool json = false;
  bool no_check = false;

  /// PROBLEM, then the options.
  void declare(Arguments& arguments);
  /// For a command that declares `name` in its own way.
  void declare_options(Arguments& arguments);

  bool states_goal() const { return !objectives.empty() || !requirements.empty(); }
  Problem open() const;
  std::filesystem::path store_path() const;
  /// Loads the OpenCL driver into this process, unless the problem needs no device.
  DeviceInfo device_for(const Problem& problem) const;
};

}  // namespace ocltune::cli
