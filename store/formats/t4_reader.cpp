#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "ocltune/base/text.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/store/formats/json_rows.hpp"
#include "ocltune/store/formats/t4_objective.hpp"

namespace ocltune {
namespace {

/// Tuners spell the schema's compilation_time in two ways.
double cost_in_file_unit(const JsonNode& times) {
  const auto part = [&](const char* key) {
    return std::max(0.0, number_of(member(times, key)).value_or(0));
  };
  const JsonNode& runtimes = member(times, "runtimes");
  double running = part("benchmark");
  if (running == 0 && runtimes.IsArray()) running = part("runtimes") * runtimes.Size();
  return std::max(part("compilation"), part("compilation_time")) + part("validation") + running;
}

Status status_of(std::string_view invalidity) {
  static const std::map<std::string, Status> statuses = {{"", Status::ok},
                                                         {"correct", Status::ok},
                                                         {"compile", Status::compile_error},
                                                         {"runtime", Status::launch_error},
                                                         {"timeout", Status::timeout},
                                                         {"correctness", Status::wrong_result}};
  if (const auto found = statuses.find(loose_name(invalidity)); found != statuses.end()) {
    return found->second;
  }
  throw unknown_name("invalidity", invalidity,
                     {"correct", "compile", "runtime", "timeout", "correctness", "constraints"});
}

void set_objective(Observation& row, const Ranking& ranking) {
  if (ranking.value == nullptr) {
    throw Error("has no measurement named " + in_quotes(ranking.objective) +
                ", which is its objective; add it, or remove 'objectives' to rank by time");
  }
  const std::optional<double> value = number_of(*ranking.value);
  if (value && (*value < 0 || (*value == 0 && !ranking.is_rate))) {
    throw Error(
        fmt::format("its objective {} is {}, but results are compared by their ratio; make "
                    "it positive, or remove 'objectives' to rank by time",
                    in_quotes(ranking.objective), *value));
  }
  set_time(row, value);
  if (row.status == Status::ok && ranking.is_rate) row.value = 1 / row.value;
}

/// Nothing for a configuration outside the space.
std::optional<Observation> read_outcome(const JsonNode& result, const Ranking& ranking,
                                        std::optional<double> file_unit) {
  const JsonNode& times = member(result, "times");
  const double file_unit_ms = file_unit ? *file_unit : runtimes_unit_ms(result);
  std::string_view invalidity;
  for (const JsonNode& measurement : items_of(member(result, "measurements"))) {
    if (invalidity.empty())
      invalidity = kernel_tuner_invalidity(text_of(member(measurement, "value")));
  }
  if (invalidity.empty()) invalidity = text_of(member(result, "invalidity"));
  if (loose_name(invalidity) == "constraints") return std::nullopt;

  Observation row{.status = status_of(invalidity)};
  const JsonNode& own = member(result, "ocltune");
  if (own.IsObject()) {
    row.status = parse_status(text_of(member(own, "status")));
    row.value = number_of(member(own, "bound_ms")).value_or(0);
    row.cost_ms = number_of(member(own, "cost_ms")).value_or(0);
  } else {
    row.cost_ms = cost_in_file_unit(times) * file_unit_ms;
  }
  if (row.status == Status::ok && number_of(member(result, "correctness")) == 0) {
    row.status = Status::wrong_result;
  }
  if (row.status != Status::ok) return row;
  if (!ranking.objective.empty()) {
    set_objective(row, ranking);
    return row;
  }
  const JsonNode& time = ranking.value != nullptr ? *ranking.value : member(times, "runtimes");
  if (ranking.value == nullptr && items_of(time).empty()) {
    throw Error("has no measurement named 'time', and no times.runtimes; add one of them");
  }
  set_time(row, number_of(time).value_or(0) * ranking.unit_ms.value_or(file_unit_ms));
  return row;
}

void add_metrics(const JsonNode& result, const Ranking& ranking, const Observation& row,
                 std::optional<double> file_unit_ms, JsonRows& rows) {
  const std::span<const JsonNode> measurements = items_of(member(result, "measurements"));
  const Ranking time = ranking.objective.empty() ? ranking : find_time(measurements);
  for (const JsonNode& measurement : measurements) {
    const JsonNode& value = member(measurement, "value");
    const std::string_view name = text_of(member(measurement, "name"));
    // In T4 that is written from the recording, the row's time has this name.
    if (&value != time.value && name != "time") rows.add_metric(name, number_of(value));
  }
  if (ranking.objective.empty()) return rows.add_time(row.value);
  if (const auto value = time.value != nullptr ? number_of(*time.value) : std::nullopt) {
    rows.add_time(*value * time.unit_ms.value_or(file_unit_ms.value_or(1)));
  }
}

}  // namespace

Recording read_t4_results(const ResultsJson& json) {
  if (json.is_cut()) throw Error("is cut off, and may lack its unit of time; copy it again");
  if (!json.fault().empty()) throw Error(json.fault());
  const JsonNode& results = member(json.root(), "results");
  if (!results.IsArray() || results.Empty()) throw Error("'results' must list at least one result");
  const std::optional<double> file_unit_ms = at_place("metadata.timeunit", [&] {
    return unit_ms(member(member(json.root(), "metadata"), "timeunit"));
  });
  std::optional<JsonRows> rows;
  std::vector<std::string> names;
  // That of the first valid result, and empty for a time.
  std::optional<std::string> objective;
  for (rapidjson::SizeType index = 0; index < results.Size(); ++index) {
    try {
      const JsonNode& config = member(results[index], "configuration");
      if (!config.IsObject()) throw Error("needs a 'configuration' of names and values");
      if (!rows) {
        for (const auto& field : members_of(config)) names.emplace_back(text_of(field.name));
        rows.emplace(names);
      }
      if (config.MemberCount() > names.size()) {
        throw Error("has parameters that results[0] lacks; keep one kernel's results in a file");
      }
      const Ranking ranking = find_ranking(results[index]);
      std::optional<Observation> row = read_outcome(results[index], ranking, file_unit_ms);
      if (!row) continue;
      if (row->status == Status::ok) {
        if (objective && objective != ranking.objective) {
          throw Error("has another objective than the results before it; keep one in a file");
        }
        objective = ranking.objective;
      }
      rows->add(config, *row, items_of(member(member(results[index], "ocltune"), "words")));
      add_metrics(results[index], ranking, *row, file_unit_ms, *rows);
    } catch (const Error& error) {
      throw Error(fmt::format("results[{}]: {}", index, error.what()));
    }
  }
  Recording recording = rows->finish();
  if (objective && !objective->empty()) recording.objective = objective;
  return recording;
}

}  // namespace ocltune
