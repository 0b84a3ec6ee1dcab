#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocltune/cli/problem_options.hpp"
#include "ocltune/tuner/tuning/tune.hpp"

namespace ocltune::cli {

/// The size that "NAME=a,b,c" names, and its values in rising order, each once. Throws Error.
std::pair<std::string, std::vector<Value>> parse_sweep(const std::string& text);

/// --sweep, --shapes and --keep.
struct SweepOptions {
  std::vector<std::string> sweeps;
  std::optional<std::string> shapes_file;
  std::optional<std::size_t> keep;

  void declare(Arguments& arguments);
  bool gives_shapes() const { return !sweeps.empty() || shapes_file; }
  /// Gives the problem every combination of a row of the file and a value of each sweep.
  void apply(const ProblemOptions& options, Problem& problem, TuneSettings& settings) const;
};

}  // namespace ocltune::cli
