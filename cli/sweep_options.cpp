#include "ocltune/cli/sweep_options.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "ocltune/base/text.hpp"
#include "ocltune/kernels/built_in.hpp"
#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/store/formats/csv_table.hpp"

namespace ocltune::cli {
namespace {

/// Far more than a sweep takes, and few enough to list before it says so.
constexpr std::size_t most_combinations = 1'000'000;

bool is_from_zero_up(const Value& value) {
  return value.is_number() && std::isfinite(value.number()) && value.number() >= 0;
}

std::vector<Shape> read_shapes(const std::string& file, const Scope& sizes) {
  std::vector<std::string> names = names_of(sizes);
  if (!sizes.contains("weight")) names.emplace_back("weight");
  const CsvTable table(file, names);
  std::map<std::size_t, std::string> columns;
  for (const bool must_be_exact : {true, false}) {
    for (const std::string& name : names) {
      const std::optional<std::size_t> column = table.find_column(name);
      if (column && (table.header()[*column] == name) == must_be_exact)
        columns.emplace(*column, name);
    }
  }
  for (std::size_t column = 0; column < table.header().size(); ++column) {
    const std::string& heading = table.header()[column];
    // A spreadsheet or pandas leaves its row numbers in a column without a name.
    if (!columns.contains(column) && !heading.empty()) {
      throw table.error(unknown_name("column", heading, names).what());
    }
  }
  if (table.rows() == 0)
    throw table.error("it has no shapes; write one in each row, below the header");
  std::vector<Shape> shapes(table.rows());
  for (std::size_t row = 0; row < table.rows(); ++row) {
    for (const auto& [column, name] : columns) {
      const Value value = table.value(row, column);
      if (!is_from_zero_up(value)) {
        throw table.error(row, column, in_quotes(value.text()) + " is not a number from 0 up");
      }
      if (sizes.contains(name)) {
        shapes[row].sizes[name] = as_size(value);
      } else {
        shapes[row].weight = value.number();
      }
    }
  }
  if (shapes.front().sizes.empty()) throw table.error("no column is one of the problem's sizes");
  return shapes;
}

}  // namespace

std::pair<std::string, std::vector<Value>> parse_sweep(const std::string& text) {
  const std::string name(trimmed(std::string_view(text).substr(0, text.find('='))));
  if (!is_identifier(name) || std::ranges::count(text, '=') != 1) {
    throw Error("write NAME=a,b,c for one of the problem's sizes");
  }
  // As a list, the values may be expressions with commas of their own, such as range(1, 9).
  const Value listed = Expression("[" + text.substr(text.find('=') + 1) + "]").evaluate({});
  std::set<Value> values;
  for (const Value& item : listed.list()) {
    for (const Value& value : item.is_list() ? item.list() : Value::List{item}) {
      if (!is_from_zero_up(value))
        throw Error(in_quotes(value.text()) + " is not a number from 0 up");
      values.insert(as_size(value));
    }
  }
  if (values.empty()) throw Error("it has no values; write NAME=a,b,c");
  return {name, {values.begin(), values.end()}};
}

void SweepOptions::declare(Arguments& arguments) {
  arguments.repeated("--sweep", sweeps,
                     "NAME=a,b,c: tune for each of these values of a size; several combine");
  arguments.add(
      "--shapes", shapes_file,
      "A CSV file of the sizes to tune for, one set in each row, with an optional weight");
  arguments.add("--keep", keep, "The most configurations that a sweep's rule may use; default: 16");
}

void SweepOptions::apply(const ProblemOptions& options, Problem& problem,
                         TuneSettings& settings) const {
  if (keep == 0U) throw Error("--keep: give at least 1");
  if (keep && !gives_shapes() && problem.shapes.empty())
    throw Error("--keep needs --sweep or --shapes");
  settings.most_configs = keep.value_or(usual_most_configs);
  if (!gives_shapes()) return;
  std::vector<Shape> shapes =
      shapes_file ? read_shapes(*shapes_file, problem.plan.sizes) : std::vector<Shape>(1);
  for (const std::string& sweep : sweeps) {
    at_place("--sweep " + sweep, [&] {
      const auto [name, values] = parse_sweep(sweep);
      with_sizes(problem.plan.sizes, {{name, values.front()}});
      if (shapes.front().sizes.contains(name)) throw Error(name + " has its values already");
      if (shapes.size() * values.size() > most_combinations)
        throw Error("there are too many shapes");
      for (Shape& shape : std::exchange(shapes, {})) {
        for (const Value& value : values) {
          shape.sizes[name] = value;
          shapes.push_back(shape);
        }
      }
    });
  }
  for (const std::string& name : names_of(parse_sizes(options.sizes))) {
    if (shapes.front().sizes.contains(name)) throw Error("--size " + name + ": it is also swept");
  }
  problem.shapes = std::move(shapes);
  settings.problem_at = built_in_at(problem, options.input);
}

}  // namespace ocltune::cli
