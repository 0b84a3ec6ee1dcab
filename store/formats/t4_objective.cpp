#include "ocltune/store/formats/t4_objective.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "ocltune/base/text.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

/// Without their underscores, and the likeliest first.
constexpr std::array<std::string_view, 10> time_names = {
    "time",    "runtime",       "kerneltime",     "executiontime", "duration",
    "elapsed", "totalduration", "kernelduration", "totaltime",     "elapsedtime"};

std::optional<double> find_unit_ms(const std::string& name) {
  // Kernel Tuner has long written "miliseconds".
  static const std::map<std::string, double> units = {
      {"ns", 1e-6},   {"nanosecond", 1e-6},  {"us", 1e-3},   {"µs", 1e-3},
      {"μs", 1e-3},   {"microsecond", 1e-3}, {"ms", 1},      {"millisecond", 1},
      {"msec", 1},    {"milisecond", 1},     {"s", 1e3},     {"sec", 1e3},
      {"usec", 1e-3}, {"second", 1e3},       {"nsec", 1e-6}, {"minute", 6e4}};
  auto found = units.find(name);
  if (found == units.end() && name.ends_with('s')) {
    found = units.find(name.substr(0, name.size() - 1));
  }
  return found == units.end() ? std::nullopt : std::optional(found->second);
}

struct TimeName {
  /// The place among `time_names`; their count, for any other name.
  std::size_t rank = 0;
  /// The name may end in its unit.
  std::optional<double> unit_ms;
};

TimeName read_time_name(std::string_view written) {
  std::string name = loose_name(written);
  const std::size_t last_part = name.rfind('_');
  const std::optional<double> unit =
      last_part == std::string::npos ? std::nullopt : find_unit_ms(name.substr(last_part + 1));
  if (unit) name.resize(last_part);
  std::erase(name, '_');
  return {static_cast<std::size_t>(std::ranges::find(time_names, name) - time_names.begin()), unit};
}

std::string_view name_of(const JsonNode& measurement) {
  return text_of(member(measurement, "name"));
}

Ranking as_time(const JsonNode& measurement) {
  // Kernel Tuner gives the unit "ms" to every name that begins with "time".
  const std::optional<double> named = read_time_name(name_of(measurement)).unit_ms;
  return {&member(measurement, "value"), named ? named : unit_ms(member(measurement, "unit"))};
}

/// T4 does not say which way an objective points. Work for each second, joule or watt is maximised.
bool is_rate(std::string_view name_or_unit) {
  const std::string loose = "_" + loose_name(name_or_unit) + "_";
  const auto holds = [&](const char* part) { return loose.find(part) != std::string::npos; };
  const bool is_ratio = name_or_unit.find('/') != std::string_view::npos || holds("_per_");
  const auto divides_by = [&](const char* unit) { return is_ratio && loose.ends_with(unit); };
  return std::ranges::any_of(
             std::array{"_s_", "_sec_", "_second_", "_j_", "_joule_", "_w_", "_watt_"},
             divides_by) ||
         std::ranges::any_of(std::array{"flops_", "_fps_", "_gbps_", "throughput", "bandwidth",
                                        "fitness", "speedup", "efficiency"},
                             holds);
}

}  // namespace

std::optional<double> unit_ms(const JsonNode& unit) {
  if (text_of(unit).empty()) return std::nullopt;
  if (const auto found = find_unit_ms(loose_name(text_of(unit)))) return found;
  throw Error("unknown unit of time " + in_quotes(text_of(unit)) +
              "; write seconds, milliseconds, microseconds or nanoseconds");
}

double runtimes_unit_ms(const JsonNode& result) {
  const double runtime = number_of(member(member(result, "times"), "runtimes")).value_or(0);
  for (const JsonNode& measurement : items_of(member(result, "measurements"))) {
    const double value = number_of(member(measurement, "value")).value_or(0);
    if (value <= runtime / 2 || value >= runtime * 2) continue;
    if (const auto unit = find_unit_ms(loose_name(text_of(member(measurement, "unit")))))
      return *unit;
  }
  return 1;
}

Ranking find_time(std::span<const JsonNode> measurements) {
  const JsonNode* best = nullptr;
  std::size_t best_rank = time_names.size();
  for (const JsonNode& measurement : measurements) {
    const std::size_t rank = read_time_name(name_of(measurement)).rank;
    if (rank >= best_rank) continue;
    best = &measurement;
    best_rank = rank;
  }
  return best == nullptr ? Ranking{} : as_time(*best);
}

Ranking find_ranking(const JsonNode& result) {
  const std::span<const JsonNode> measurements = items_of(member(result, "measurements"));
  const JsonNode& objectives = member(result, "objectives");
  const std::string_view name =
      text_of(items_of(objectives).empty() ? objectives : items_of(objectives).front());
  if (name.empty()) return find_time(measurements);

  auto found = std::ranges::find(measurements, name, name_of);
  if (found == measurements.end()) {
    found = std::ranges::find(measurements, loose_name(name),
                              [](const JsonNode& other) { return loose_name(name_of(other)); });
  }
  const bool is_found = found != measurements.end();
  const TimeName time_name = read_time_name(name);
  if (time_name.rank < time_names.size())
    return is_found ? as_time(*found) : find_time(measurements);
  if (!is_found) return {.objective = std::string(name)};

  const std::string unit(text_of(member(*found, "unit")));
  const bool is_maximised = is_rate(name) || is_rate(unit);
  if (!is_maximised && (time_name.unit_ms || find_unit_ms(loose_name(unit))))
    return as_time(*found);
  return {.value = &member(*found, "value"),
          .objective = (is_maximised ? "1 / " : "") + std::string(name) +
                       (unit.empty() || unit == name ? "" : " (" + unit + ")"),
          .is_rate = is_maximised};
}

}  // namespace ocltune
