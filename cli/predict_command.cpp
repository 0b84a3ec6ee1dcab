#include <fmt/format.h>

#include <algorithm>

#include "ocltune/analysis/learning/questions.hpp"
#include "ocltune/base/json_output.hpp"
#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/problem_options.hpp"

namespace ocltune::cli {
namespace {

constexpr std::size_t most_top = 100'000;
constexpr std::array<std::string_view, 3> added_columns = {"predicted_ms", "low_ms", "high_ms"};

/// A column to print: a variable, or else a column of the table that the model does not know.
struct Column {
  std::string name;
  std::optional<std::size_t> variable;
  std::size_t in_table = 0;
};

std::vector<Column> columns_of(const CsvTable& table, const TableInputs& read,
                               const std::vector<Variable>& variables) {
  std::vector<Column> columns;
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    const std::size_t variable = std::ranges::find(read.columns, column) - read.columns.begin();
    const std::string& name = table.header()[column];
    if (variable < variables.size()) {
      columns.push_back({variables[variable].name, variable});
    } else if (std::ranges::count(added_columns, name) == 0) {
      columns.push_back({name, std::nullopt, column});
    }
  }
  return columns;
}

class PredictCommand : public Command {
  void declare(Arguments& arguments) override {
    arguments.require("MODEL", model_file_, "A model that fit saved");
    arguments.add("POINTS", points_file_, "A CSV file with a column for each parameter");
    arguments.add("--top", top_, "In place of POINTS: find this many of the best untested ones");
    arguments.repeated("--size", sizes_, "NAME=N, for a size that has no column");
    arguments.add("--seed", seed_, "Seeds the search of --top");
    arguments.flag("--json", json_, "Print JSON");
    arguments.example("ocltune predict transpose.model --top 5 --size rows=4096");
  }

  int run() override {
    if (points_file_.has_value() == top_.has_value()) throw Error("give either POINTS or --top K");
    if (top_ && (*top_ == 0 || *top_ > most_top)) throw Error("--top: give 1 to 100000");
    const Scope sizes = parse_sizes(sizes_);
    const SavedModel saved = read_model(model_file_);
    const std::vector<Variable>& variables = saved.model.variables();
    std::vector<std::string> names;
    for (const Variable& variable : variables) {
      columns_.push_back({variable.name, names.size()});
      names.push_back(variable.name);
    }
    if (top_) {
      inputs_ = best_untested(saved, sizes, *top_, seed_);
      if (inputs_.empty()) fmt::print(stderr, "Every configuration has been tested.\n");
    } else {
      TableInputs read = read_inputs(table_.emplace(*points_file_, names), variables, sizes);
      columns_ = columns_of(*table_, read, variables);
      inputs_ = std::move(read.inputs);
      reset_inactive(saved, inputs_);
    }
    if (json_) {
      print_predictions_as_json(saved);
    } else {
      print_csv(saved);
    }
    return exit_done;
  }

  void print_predictions_as_json(const SavedModel& saved) const {
    const std::vector<Variable>& variables = saved.model.variables();
    const std::vector<Estimate> estimates = saved.model.predict(inputs_);
    JsonOutput rows = JsonOutput::array();
    for (std::size_t row = 0; row < inputs_.size(); ++row) {
      Scope config;
      Scope sizes;
      for (std::size_t i = 0; i < variables.size(); ++i) {
        (variables[i].is_size ? sizes : config)[variables[i].name] =
            value_of(variables[i], inputs_[row][i]);
      }
      JsonOutput json;
      json.set("config", config).set("sizes", sizes).set("predicted_ms", estimates[row].cost);
      rows.push(json.set("low_ms", estimates[row].low).set("high_ms", estimates[row].high));
    }
    JsonOutput json;
    json.set("objective", saved.subject.objective.value_or("time_ms"));
    print_json(json.set("predictions", rows));
  }

  void print_csv(const SavedModel& saved) const {
    if (saved.subject.objective) {
      fmt::print(stderr, "The predictions are of {}, not of times.\n", *saved.subject.objective);
    }
    const std::vector<Estimate> estimates = saved.model.predict(inputs_);
    for (const auto& [name, variable, in_table] : columns_) {
      const bool is_taken = std::ranges::count(added_columns, name) > 0;
      fmt::print("{},", variable ? csv_value(name, is_taken) : csv_cell(name));
    }
    fmt::print("{},{},{}\n", added_columns[0], added_columns[1], added_columns[2]);
    for (std::size_t row = 0; row < inputs_.size(); ++row) {
      std::string cells;
      for (const auto& [name, variable, in_table] : columns_) {
        cells +=
            variable
                ? csv_value(value_of(saved.model.variables()[*variable], inputs_[row][*variable]))
                : csv_cell(table_->cell(row, in_table));
        cells += ',';
      }
      const auto [cost, low, high] = estimates[row];
      fmt::print("{}{:.6g},{:.6g},{:.6g}\n", cells, cost, low, high);
    }
  }

  std::string model_file_;
  std::optional<std::string> points_file_;
  std::optional<std::size_t> top_;
  std::vector<std::string> sizes_;
  std::size_t seed_ = 0;
  bool json_ = false;

  std::optional<CsvTable> table_;
  std::vector<Column> columns_;
  std::vector<Input> inputs_;
};

}  // namespace

CommandEntry predict_command() {
  return {"predict", "Predict times from a model, or search it for the best",
          create<PredictCommand>};
}

}  // namespace ocltune::cli
