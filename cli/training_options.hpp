#pragma once

#include "ocltune/analysis/learning/training_data.hpp"
#include "ocltune/base/json_output.hpp"
#include "ocltune/cli/problem_options.hpp"
#include "ocltune/models/cost_model.hpp"

namespace ocltune::cli {

/// What the commands that learn have: RECORDING|PROBLEM, --sizes, and a problem's options.
struct TrainingOptions : ProblemOptions {
  std::vector<std::string> size_columns;

  void declare_source(Arguments& arguments);
  /// Otherwise the source is a recording.
  bool is_problem() const;
  TrainingData read() const;

 private:
  /// Only its content tells a recording from a problem, and a pipe can be read once.
  mutable std::optional<Recording> recording_;
};

/// What was learnt from, and how well. `model` is null where no row has a cost.
void print_training_summary(const Subject& subject, const Dataset& data, const FittedModel* model);
JsonOutput training_json(const Subject& subject, const Dataset& data, const FittedModel* model);

}  // namespace ocltune::cli
