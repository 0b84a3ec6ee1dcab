#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "ocltune/base/text.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/store/formats/json_rows.hpp"

namespace ocltune {
namespace {

std::optional<double> find_unit_ms(const std::string& name) {
  // Kernel Tuner has long written "miliseconds".
  static const std::map<std::string, double> units = {
      {"ns", 1e-6},   {"nanosecond", 1e-6},  {"us", 1e-3}, {"µs", 1e-3},
      {"μs", 1e-3},   {"microsecond", 1e-3}, {"ms", 1},    {"millisecond", 1},
      {"msec", 1},    {"milisecond", 1},     {"s", 1e3},   {"sec", 1e3},
      {"usec", 1e-3}, {"second", 1e3}};
  auto found = units.find(name);
  if (found == units.end() && name.ends_with('s')) {
    found = units.find(name.substr(0, name.size() - 1));
  }
  return found == units.end() ? std::nullopt : std::optional(found->second);
}

double unit_ms(const JsonNode& unit, double otherwise_ms) {
  if (text_of(unit).empty()) return otherwise_ms;
  if (const auto found = find_unit_ms(loose_name(text_of(unit)))) return *found;
  throw Error("unknown unit of time " + in_quotes(text_of(unit)) +
              "; write seconds, milliseconds, microseconds or nanoseconds");
}

struct Timing {
  const JsonNode* value = nullptr;
  double unit_ms = 1;
};

/// Among counters and rates, the measurement of the time. Its name may end in its unit.
Timing find_time(const JsonNode& measurements, double file_unit_ms) {
  static constexpr std::array<std::string_view, 8> names = {
      "time",           "runtime",  "run_time", "kernel_time",
      "execution_time", "duration", "elapsed",  "kernel_duration"};
  Timing timing;
  if (!measurements.IsArray()) return timing;
  const auto* best = names.end();
  for (const JsonNode& measurement : measurements.GetArray()) {
    std::string name = loose_name(text_of(member(measurement, "name")));
    const std::size_t last_part = name.rfind('_');
    const std::optional<double> named_unit_ms =
        last_part == std::string::npos ? std::nullopt : find_unit_ms(name.substr(last_part + 1));
    if (named_unit_ms) name.resize(last_part);
    const auto* rank = std::ranges::find(names, name);
    if (rank >= best) continue;
    best = rank;
    // Kernel Tuner gives the unit "ms" to every name that begins with "time".
    timing = {&member(measurement, "value"),
              named_unit_ms ? *named_unit_ms : unit_ms(member(measurement, "unit"), file_unit_ms)};
  }
  return timing;
}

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

/// Nothing for a configuration outside the space.
std::optional<Observation> read_outcome(const JsonNode& result, double file_unit_ms) {
  const JsonNode& times = member(result, "times");
  Timing timing = find_time(member(result, "measurements"), file_unit_ms);
  std::string_view invalidity =
      timing.value == nullptr ? "" : kernel_tuner_invalidity(text_of(*timing.value));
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
  if (timing.value == nullptr) {
    timing = {&member(times, "runtimes"), file_unit_ms};
    if (!timing.value->IsArray() || timing.value->Empty()) {
      throw Error("has no measurement named 'time', and no times.runtimes; add one of them");
    }
  }
  set_time(row, number_of(*timing.value).value_or(0) * timing.unit_ms);
  return row;
}

}  // namespace

Recording read_t4_results(const ResultsJson& json) {
  if (json.is_cut()) throw Error("is cut off, and may lack its unit of time; copy it again");
  if (!json.fault().empty()) throw Error(json.fault());
  const JsonNode& results = member(json.root(), "results");
  if (!results.IsArray() || results.Empty()) throw Error("'results' must list at least one result");
  const double file_unit_ms = at_place("metadata.timeunit", [&] {
    return unit_ms(member(member(json.root(), "metadata"), "timeunit"), 1);
  });
  std::optional<JsonRows> rows;
  std::vector<std::string> names;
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
      if (auto row = read_outcome(results[index], file_unit_ms)) rows->add(config, std::move(*row));
    } catch (const Error& error) {
      throw Error(fmt::format("results[{}]: {}", index, error.what()));
    }
  }
  return rows->finish();
}

}  // namespace ocltune
