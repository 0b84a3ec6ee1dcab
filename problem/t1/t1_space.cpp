#include <algorithm>
#include <cmath>

#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/problem/t1/t1_file.hpp"

namespace ocltune {
namespace {

constexpr std::size_t max_items = 10'000;

Value::List read_values(const Json& json, const std::string& place) {
  if (!json.is_string()) return read_list(json, place, read_value);
  const Expression expression = read_expression(json, place);
  const Value values = at_place(place, [&] {
    return expression.evaluate({{"true", 1}, {"false", 0}});
  });
  return values.is_list() ? values.list() : Value::List{values};
}

/// Neither tuner reads "Default", so real files hold lists there, and values that are not listed.
std::optional<Value> listed_default(const JsonObject& parameter, const Value::List& values) {
  if (!parameter.has("Default")) return std::nullopt;
  const Json& given = parameter.at("Default");
  const Json& stated = given.is_array() && given.size() == 1 ? given.front() : given;
  if (!stated.is_primitive() || stated.is_null()) return std::nullopt;
  const auto value = stated.get<Value>();
  const auto found = std::ranges::find_if(values, [&](const Value& listed) {
    return listed == value || listed == Value::from_text(value.text());
  });
  return found == values.end() ? std::nullopt : std::optional(*found);
}

double read_amount(const Json& json, const std::string& place) {
  const Value amount = Value::from_text(read_value(json, place).text());
  require_kind(json, amount.is_number() && amount.number() > 0, place, "a number above zero");
  return std::min(amount.number(), 1e15);
}

}  // namespace

bool is_t1(const Json& json) {
  return json.contains("ConfigurationSpace") || json.contains("KernelSpecification");
}

JsonObject t1_object(const Json& json, const std::string& place) {
  constexpr std::size_t max_keys = 1000;
  require_kind(json, json.is_object() && json.size() <= max_keys, place,
               "an object of at most 1000 keys");
  std::vector<std::string> keys;
  for (const auto& member : json.items()) keys.push_back(member.key());
  return {json, place, keys};
}

std::vector<JsonObject> t1_objects(const JsonObject& owner, const std::string& key) {
  if (!owner.has(key) || owner.at(key).is_null()) return {};
  const std::size_t limit = key == "TuningParameters" ? max_parameters : max_items;
  if (owner.at(key).size() > limit) {
    throw Error(owner.place(key) + ": has more items than the limit of " + std::to_string(limit));
  }
  return read_list(owner.at(key), owner.place(key), t1_object);
}

T1Space translate_t1_space(const JsonObject& file) {
  const JsonObject space = file.required("ConfigurationSpace", t1_object);
  T1Space result{{{"parameters", Json::object()}}};
  Config defaults;
  bool has_default = false;
  space.at("TuningParameters");
  for (const JsonObject& parameter : t1_objects(space, "TuningParameters")) {
    const std::string name = parameter.required("Name", read_string);
    const Value::List values = parameter.required("Values", read_values);
    if (values.empty()) throw parameter.error("'Values' is empty; list at least one");
    if (!result.lists.emplace(name, values).second) {
      throw parameter.error("the name " + in_quotes(name) + " is given twice; remove one");
    }
    result.keys["parameters"][name] = values;
    const std::optional<Value> stated = listed_default(parameter, values);
    defaults[name] = stated.value_or(values.front());
    has_default = has_default || stated;
  }
  SpaceSpec spec;
  const std::vector<std::string> names = names_of(result.lists);
  for (const JsonObject& condition : t1_objects(space, "Conditions")) {
    spec.constraints.push_back(condition.required("Expression", read_expression));
    check_expression(spec.constraints.back(), condition.place("Expression"), names);
  }
  result.keys["constraints"] = spec.constraints;
  if (has_default && !broken_constraint(spec, {}, defaults)) result.keys["default"] = defaults;
  return result;
}

std::string t1_name(const JsonObject& file, const std::filesystem::path& origin) {
  if (file.has("General") && file.at("General").contains("BenchmarkName")) {
    const Json& name = file.at("General").at("BenchmarkName");
    if (name.is_string() && !name.get<std::string>().empty()) return name.get<std::string>();
  }
  std::filesystem::path name = origin.filename();
  for (const char* extension : {".gz", ".json", ".t1"}) {
    if (name.extension() == extension) name = name.stem();
  }
  return name;
}

void read_t1_budget(const JsonObject& file, Problem& problem) {
  const auto limit_trials = [&](double trials) {
    const auto whole = static_cast<std::size_t>(std::max(1.0, std::round(trials)));
    problem.budget_trials = std::min(whole, problem.budget_trials.value_or(whole));
  };
  for (const JsonObject& budget : t1_objects(file, "Budget")) {
    const std::string type = budget.required("Type", read_string);
    const double amount = budget.required("BudgetValue", read_amount);
    if (type == "TuningDuration") {
      problem.budget_seconds = std::min(amount, problem.budget_seconds.value_or(amount));
    } else if (type == "ConfigurationCount") {
      limit_trials(amount);
    } else if (type == "ConfigurationFraction") {
      if (amount > 1) throw budget.error("a fraction is at most 1; write 0.1 for a tenth");
      limit_trials(std::min(1e15, amount * Space(problem.plan.space, {}).count().valid));
    } else {
      throw budget.error(
          unknown_name("Type", type,
                       {"TuningDuration", "ConfigurationCount", "ConfigurationFraction"})
              .what());
    }
  }
}

}  // namespace ocltune
