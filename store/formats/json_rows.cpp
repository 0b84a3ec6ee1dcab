#include "ocltune/store/formats/json_rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ocltune/store/formats/csv_metrics.hpp"
#include "ocltune/store/formats/points_table.hpp"

namespace ocltune {
namespace {

/// Python's tuples are saved as lists, and its None as null.
std::string spelling(const JsonNode& value) {
  if (value.IsObject()) throw Error("a parameter's value is an object; give a number or a word");
  if (value.IsNull()) return "None";
  if (!value.IsArray()) return std::string(text_of(value));
  std::string items;
  for (const JsonNode& item : value.GetArray()) {
    items += (items.empty() ? "" : ", ") + spelling(item);
  }
  return "[" + items + "]";
}

}  // namespace

JsonRows::JsonRows(std::vector<std::string> names) : levels_(names.size()) {
  if (names.empty() || names.size() > max_parameters) {
    throw Error(fmt::format("has {} parameters, but needs 1 to {}", names.size(), max_parameters));
  }
  std::ranges::sort(names, comes_first);
  if (const auto repeated = std::ranges::adjacent_find(names); repeated != names.end()) {
    throw Error("the parameter " + in_quotes(*repeated) + " is given twice; remove one");
  }
  for (std::string& name : names) parameters_.push_back({std::move(name)});
}

void JsonRows::add(const JsonNode& config, Observation outcome, std::span<const JsonNode> words) {
  outcome.point.reserve(parameters_.size());
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const std::string& name = parameters_[i].name;
    const JsonNode& value = member(config, name);
    if (value.IsNull() && !(config.IsObject() && config.HasMember(name.c_str()))) {
      throw Error("has no value of " + in_quotes(name) + "; add it, or remove the entry");
    }
    outcome.point.push_back(level_of(i, value, std::ranges::count(words, name, text_of) > 0));
  }
  rows_.push_back(std::move(outcome));
}

void JsonRows::add_metric(std::string_view name, std::optional<double> value) {
  if (!value || rows_.back().status != Status::ok) return;
  if (std::ranges::count(parameters_, name, &Parameter::name) > 0) return;
  metrics_.resize(rows_.size());
  metrics_.back()[metric_name(name)] = *value;
}

void JsonRows::add_time(std::optional<double> time_ms) {
  if (time_ms && metrics_.size() == rows_.size()) metrics_.back()["time_ms"] = *time_ms;
}

Level JsonRows::level_of(std::size_t parameter, const JsonNode& value, bool is_word) {
  auto& [name, values] = parameters_[parameter];
  const std::string text = spelling(value);
  const auto [entry, is_new] = levels_[parameter].try_emplace((is_word ? "w" : "v") + text,
                                                              static_cast<Level>(values.size()));
  if (is_new) {
    if (values.size() == max_levels) throw Error(name + " " + too_many_values());
    values.push_back(is_word ? Value(text) : Value::from_text(text));
  }
  return entry->second;
}

Recording JsonRows::finish() {
  if (rows_.empty()) throw Error("holds no result of a valid configuration; tune for longer");
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    const std::vector<Level> sorted = sort_met_values(parameters_[i]);
    for (Observation& row : rows_) row.point[i] = sorted[row.point[i]];
  }
  if (!metrics_.empty()) metrics_.resize(rows_.size());
  Recording recording = assemble_recording(std::move(parameters_), std::move(rows_));
  recording.metrics = std::move(metrics_);
  return recording;
}

void set_time(Observation& row, std::optional<double> time_ms) {
  // Early versions of Kernel Tuner gave this time to a configuration that failed.
  constexpr double failure_ms = 1e20;
  if (time_ms && *time_ms > 0 && *time_ms < failure_ms) {
    row.value = *time_ms;
  } else {
    row.status = Status::launch_error;
  }
}

}  // namespace ocltune
