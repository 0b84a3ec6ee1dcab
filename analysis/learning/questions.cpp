#include "ocltune/analysis/learning/questions.hpp"

#include <algorithm>
#include <set>

#include "ocltune/models/failure_model.hpp"
#include "ocltune/search/lowest_points.hpp"
#include "ocltune/store/formats/points_table.hpp"

namespace ocltune {
namespace {

constexpr std::size_t most_starts = 16;
/// In the logarithm of the cost: it puts likely failures after everything else.
constexpr double failure_penalty = 100;

void check_sizes(const std::vector<Variable>& variables, const Scope& sizes) {
  std::vector<std::string> names;
  for (const Variable& variable : variables) {
    if (variable.is_size) names.push_back(variable.name);
  }
  for (const auto& [name, size] : sizes) {
    if (names.empty()) throw Error("--size: the model has no sizes; name them with fit --sizes");
    if (std::ranges::count(names, name) == 0) throw unknown_name("size", name, names);
    if (!is_valid_size(size)) throw Error("--size " + name + ": give a number above zero");
  }
}

double size_in(const CsvTable& table, std::size_t row, std::size_t column) {
  const Value size = table.value(row, column);
  if (is_valid_size(size)) return size.number();
  throw table.error(row, column,
                    in_quotes(size.text()) + " is not a size; give a number above zero");
}

/// Those given, else the problem's own, else the only one measured.
Scope complete_sizes(const SavedModel& saved, Scope sizes) {
  if (const std::optional<Plan>& plan = saved.subject.plan) {
    sizes.insert(plan->sizes.begin(), plan->sizes.end());
  }
  for (const Variable& variable : saved.model.variables()) {
    if (!variable.is_size || sizes.contains(variable.name)) continue;
    if (variable.values.size() > 1) throw Error("--top needs --size " + variable.name + "=N");
    sizes[variable.name] = variable.values.front();
  }
  return sizes;
}

/// The configurations to search, and how the model knows them.
class Domain {
 public:
  Domain(const SavedModel& saved, const Scope& sizes) : space_(open(saved, sizes)) {
    const std::vector<Parameter>& parameters = space_.parameters();
    levels_.resize(parameters.size());
    std::size_t next = 0;
    for (const Variable& variable : saved.model.variables()) {
      blank_.push_back(variable.is_size ? sizes.at(variable.name).number() : 0);
      if (variable.is_size) continue;
      places_.push_back(blank_.size() - 1);
      for (const Value& value : parameters.at(next).values) {
        const auto found = std::ranges::find(variable.values, value);
        if (saved.subject.plan && found == variable.values.end()) {
          throw Error("at these sizes " + variable.name + " has the value " + value.text() +
                      ", which the model does not know; fit it with the same --size");
        }
        levels_[next].push_back(static_cast<double>(
            saved.subject.plan ? found - variable.values.begin() : value.integer()));
      }
      ++next;
    }
  }

  const Space& space() const { return space_; }

  Input input(const Point& point) const {
    Input input = blank_;
    for (std::size_t i = 0; i < point.size(); ++i) input[places_[i]] = levels_[i][point[i]];
    return input;
  }

  std::vector<Input> inputs(const std::vector<Point>& points) const {
    std::vector<Input> all;
    all.reserve(points.size());
    for (const Point& point : points) all.push_back(input(point));
    return all;
  }

  /// It may be outside the space.
  Point point(const Input& input) const {
    Point point;
    for (std::size_t i = 0; i < places_.size(); ++i) {
      const auto found = std::ranges::find(levels_[i], input[places_[i]]);
      point.push_back(static_cast<Level>(found - levels_[i].begin()));
    }
    return point;
  }

 private:
  static Space open(const SavedModel& saved, Scope constants) {
    const Subject& subject = saved.subject;
    constants.insert(subject.device_properties.begin(), subject.device_properties.end());
    if (subject.plan) return {subject.plan->space, constants};
    // A recording's names and words need not be fit for expressions, so numbers stand in.
    SpaceSpec spec;
    for (const Variable& variable : saved.model.variables()) {
      if (variable.is_size) continue;
      spec.parameters.push_back(
          {"p" + std::to_string(spec.parameters.size()),
           Expression("list(range(" + std::to_string(variable.values.size()) + "))")});
    }
    return {spec, {}};
  }

  Space space_;
  Input blank_;
  /// For each of the space's parameters: its variable, and its levels as the model counts them.
  std::vector<std::size_t> places_;
  std::vector<std::vector<double>> levels_;
};

std::vector<Point> best_tested(const Domain& domain, const Dataset& data) {
  std::vector<const Dataset::Row*> rows;
  for (const Dataset::Row& row : data.rows) {
    if (row.status == Status::ok) rows.push_back(&row);
  }
  std::ranges::stable_sort(rows, {}, &Dataset::Row::value);
  std::vector<Point> points;
  for (std::size_t rank = 0; rank < std::min(rows.size(), most_starts); ++rank) {
    Point point = domain.point(rows[rank]->point);
    if (domain.space().contains(point)) points.push_back(std::move(point));
  }
  return points;
}

}  // namespace

TableInputs read_inputs(const CsvTable& table, const std::vector<Variable>& variables,
                        const Scope& sizes) {
  check_sizes(variables, sizes);
  std::vector<Parameter> parameters;
  std::vector<std::string> names;
  for (const Variable& variable : variables) {
    const bool has_column = table.find_column(variable.name).has_value();
    if (has_column && sizes.contains(variable.name)) {
      throw table.error("has the column " + in_quotes(variable.name) + "; leave out its --size");
    }
    if (!variable.is_size) parameters.push_back({variable.name, variable.values});
    if (!variable.is_size || has_column ||
        (variable.values.size() > 1 && !sizes.contains(variable.name))) {
      names.push_back(variable.name);
    }
  }
  const std::vector<std::size_t> columns = columns_named(table, names);
  const std::vector<Point> points = to_points(table, parameters);
  TableInputs result{std::vector<Input>(points.size())};
  std::size_t parameter = 0;
  for (const Variable& variable : variables) {
    std::optional<std::size_t>& column = result.columns.emplace_back();
    if (const auto name = std::ranges::find(names, variable.name); name != names.end()) {
      column = columns[name - names.begin()];
    }
    const Value& fixed =
        sizes.contains(variable.name) ? sizes.at(variable.name) : variable.values[0];
    for (std::size_t row = 0; row < points.size(); ++row) {
      result.inputs[row].push_back(!variable.is_size ? points[row][parameter]
                                   : column          ? size_in(table, row, *column)
                                                     : fixed.number());
    }
    if (!variable.is_size) ++parameter;
  }
  return result;
}

void reset_inactive(const SavedModel& saved, std::vector<Input>& inputs) {
  const auto has_when = [](const ParameterSpec& parameter) { return parameter.when.has_value(); };
  if (!saved.subject.plan || std::ranges::none_of(saved.subject.plan->space.parameters, has_when)) {
    return;
  }
  const std::vector<Variable>& variables = saved.model.variables();
  std::map<Scope, Space> spaces;
  for (Input& input : inputs) {
    Scope constants = saved.subject.device_properties;
    Config config;
    for (std::size_t i = 0; i < variables.size(); ++i) {
      const Variable& variable = variables[i];
      if (variable.is_size) constants[variable.name] = as_size(input[i]);
      if (!variable.is_size) {
        config[variable.name] = variable.values[static_cast<std::size_t>(input[i])];
      }
    }
    constants.insert(saved.subject.plan->sizes.begin(), saved.subject.plan->sizes.end());
    const Space& space =
        spaces.try_emplace(constants, saved.subject.plan->space, constants).first->second;
    const std::optional<Point> point = space.point(config);
    if (!point) continue;
    config = space.config(space.canonical(*point));
    for (std::size_t i = 0; i < variables.size(); ++i) {
      if (variables[i].is_size) continue;
      const std::vector<Value>& values = variables[i].values;
      const auto level = std::ranges::find(values, config.at(variables[i].name));
      if (level != values.end()) input[i] = static_cast<double>(level - values.begin());
    }
  }
}

std::vector<Input> best_untested(const SavedModel& saved, const Scope& sizes, std::size_t count,
                                 std::uint64_t seed) {
  check_sizes(saved.model.variables(), sizes);
  const Domain domain(saved, complete_sizes(saved, sizes));
  const Dataset& data = saved.model.fitted().data;
  // What fails at one size is no advice at another.
  std::set<Input> excluded;
  for (const Dataset::Row& row : data.rows) {
    excluded.insert(row.point);
    const Point point = row.has_failed() ? domain.point(row.point) : Point();
    if (domain.space().contains(point)) excluded.insert(domain.input(point));
  }
  const FailureModel failures(data);
  const Landscape landscape{
      [&](const std::vector<Point>& points) {
        const std::vector<Input> inputs = domain.inputs(points);
        std::vector<double> heights = saved.model.predict_logs(inputs);
        const std::vector<double> chances = failures.chances(inputs);
        for (std::size_t i = 0; i < heights.size(); ++i) {
          if (chances[i] > 0.5) heights[i] += failure_penalty;
        }
        return heights;
      },
      [&](const Point& point) { return !excluded.contains(domain.input(point)); }};
  return domain.inputs(
      lowest_points(domain.space(), landscape, best_tested(domain, data), count, seed));
}

}  // namespace ocltune
