#include "ocltune/runtime/best_entry_json.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace ocltune {
namespace {

constexpr double largest = std::numeric_limits<double>::max();

/// Calls `visit(key, member)` for each member that is stored as it is.
template <typename Entry, typename Visit>
void for_each_plain_member(Entry& entry, Visit visit) {
  visit("plan", entry.plan);
  visit("source_hash", entry.source_hash);
  visit("objective", entry.objective);
  visit("device", entry.device);
  visit("config", entry.config);
  visit("default_config", entry.default_config);
  visit("checked_sizes", entry.checked_sizes);
  visit("local_bytes", entry.local_bytes);
  visit("rivals", entry.rivals);
  visit("measured_at", entry.measured_at);
  visit("failed_sizes", entry.failed_sizes);
  visit("outputs_checked", entry.outputs_checked);
  visit("not_sanitized", entry.not_sanitized);
  visit("identity", entry.identity);
  visit("problem_files", entry.problem_files);
  visit("stale", entry.stale);
  visit("front", entry.front);
  visit("requirement", entry.requirement);
  visit("metrics", entry.metrics);
  visit("serves", entry.serves);
}

}  // namespace

double finite_time_ms(double time_ms) {
  return std::isnan(time_ms) ? largest : std::clamp(time_ms, -largest, largest);
}

std::optional<Speedup> finite_speedup(const std::optional<Speedup>& speedup) {
  const auto is_ratio = [](double ratio) { return std::isfinite(ratio) && ratio > 0; };
  return speedup && is_ratio(speedup->value) && is_ratio(speedup->low) && is_ratio(speedup->high)
             ? speedup
             : std::nullopt;
}

void to_json(Json& json, const BestEntry& entry) {
  for_each_plain_member(entry, [&](const char* key, const auto& member) { json[key] = member; });
  for (const auto& [config, slowdown] : entry.rivals) {
    // Null stands for a failure.
    if (slowdown && !std::isfinite(*slowdown)) json["rivals"][config] = largest;
  }
  json["time_ms"] = finite_time_ms(entry.time_ms);
  json["default_time_ms"] =
      entry.default_time_ms ? Json(finite_time_ms(*entry.default_time_ms)) : Json();
  json["speedup"] = finite_speedup(entry.speedup);
}

void from_json(const Json& json, BestEntry& entry) {
  entry = {};
  for_each_plain_member(entry, [&](const char* key, auto& member) {
    if (const auto found = json.find(key); found != json.end()) found->get_to(member);
  });
  // Version 1 wrote null for a number that had overflowed.
  entry.time_ms = json.at("time_ms").is_null() ? largest : json.at("time_ms").get<double>();
  json.at("default_time_ms").get_to(entry.default_time_ms);
  const Json& speedup = json.at("speedup");
  if (speedup.is_object() && std::ranges::all_of(speedup, &Json::is_number)) {
    entry.speedup = speedup.get<Speedup>();
  }
}

}  // namespace ocltune
