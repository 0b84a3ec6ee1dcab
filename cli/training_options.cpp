#include "ocltune/cli/training_options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ocltune/cli/number_text.hpp"
#include "ocltune/cli/quantities.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::cli {
namespace {

/// A built-in problem has a bare name, and no file.
bool names_problem(const std::filesystem::path& name) {
  std::error_code missing;
  return name.extension() == ".cl" || (!name.has_extension() && !name.has_parent_path() &&
                                       !std::filesystem::is_regular_file(name, missing));
}

std::size_t rows_with_cost(const Dataset& data) {
  return std::ranges::count_if(data.rows, &Dataset::Row::has_cost);
}

}  // namespace

void TrainingOptions::declare_source(Arguments& arguments) {
  arguments.require(
      "SOURCE", name,
      "A recording (CSV, T4, Kernel Tuner cache), or a problem whose trials are in the store");
  arguments.repeated("--sizes", size_columns,
                     "NAME,...: a recording's columns that are sizes, and may take any value");
  declare_options(arguments);
}

bool TrainingOptions::is_problem() const {
  if (!recording_ && !names_problem(name))
    recording_ = read_if_recording(name, split_names(metrics));
  return !recording_;
}

TrainingData TrainingOptions::read() const {
  if (is_problem()) {
    if (!size_columns.empty()) throw Error("--sizes is for a recording; a problem names its own");
    const Problem problem = open();
    Store trials(store_path());
    return training_data(problem, device_for(problem), trials);
  }
  if (objectives.size() > 1 || !requirements.empty()) {
    throw Error("a recording takes one --objective here, and no --require; replay takes both");
  }
  if (states_goal())
    at_place("--objective", [&] { rank_by(*recording_, Expression(objectives.front())); });
  if (!sizes.empty()) throw Error("--size is for a problem; name a recording's sizes with --sizes");
  return at_place(name + ": --sizes", [&] {
    return training_data(*recording_, std::filesystem::path(name).filename(),
                         split_names(size_columns));
  });
}

void print_training_summary(const Subject& subject, const Dataset& data, const FittedModel* model) {
  fmt::print("{}{}: {} rows, {} with {}\n", subject.name,
             subject.device.empty() ? "" : " on " + subject.device, data.rows.size(),
             rows_with_cost(data),
             subject.objective ? "a value of " + *subject.objective : "a time");
  if (model == nullptr) return;
  fmt::print("Cross-validated error: {}\n",
             model->error
                 ? percent_text(*model->error) + " (the mean relative error on held-out rows)"
                 : "unknown, as there are too few rows");
  for (std::size_t i = 0; i < data.variables.size(); ++i) {
    const Variable& size = data.variables[i];
    if (!size.is_size || size.values.size() < 2) continue;
    const auto [least, most] = std::ranges::minmax(size.values, std::less());
    fmt::print("Grows as {}^{:.2f} (measured from {} to {})\n", size.name,
               model->trend.exponents[i], least.text(), most.text());
  }
}

JsonOutput training_json(const Subject& subject, const Dataset& data, const FittedModel* model) {
  JsonOutput json;
  json.set("name", subject.name).set("objective", subject.objective.value_or("time_ms"));
  json.set("rows", data.rows.size()).set("rows_with_cost", rows_with_cost(data));
  Scope exponents;
  for (std::size_t i = 0; model != nullptr && i < data.variables.size(); ++i) {
    if (data.variables[i].is_size) exponents[data.variables[i].name] = model->trend.exponents[i];
  }
  json.set("error", model != nullptr ? model->error : std::nullopt)
      .set("size_exponents", exponents);
  return json;
}

}  // namespace ocltune::cli
