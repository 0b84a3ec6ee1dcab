#include <algorithm>
#include <array>
#include <cmath>

#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/runtime/plan_json.hpp"

namespace ocltune {
namespace {

constexpr std::size_t line_width = 100;

/// Short lists and objects stay on one line, so that a changed winner is a small diff.
std::string laid_out(const Json& json, std::size_t indent, std::size_t taken) {
  if (!json.is_structured() || json.empty()) return json_text(json);
  const std::string inner(indent + 2, ' ');
  std::string on_one_line;
  std::string on_several;
  for (auto item = json.begin(); item != json.end(); ++item) {
    std::string text = json.is_object() ? json_text(item.key()) + ": " : "";
    text += laid_out(*item, inner.size(), inner.size() + text.size());
    on_one_line += (on_one_line.empty() ? "" : ", ") + text;
    on_several += (on_several.empty() ? "\n" : ",\n") + inner + text;
  }
  const bool fits =
      taken + on_one_line.size() + 3 <= line_width && on_one_line.find('\n') == std::string::npos;
  const std::string body = fits ? on_one_line : on_several + "\n" + std::string(indent, ' ');
  return json.is_object() ? "{" + body + "}" : "[" + body + "]";
}

double to_thousandths(double ratio) { return std::max(1.0, std::round(ratio * 1000)) / 1000; }

Json entry_json(const BestEntry& entry) {
  Json json;
  json["sizes"] = entry.plan.sizes;
  json["config"] = entry.config;
  json["time_ms"] = entry.time_ms;
  json["default"] = entry.default_config;
  if (entry.default_time_ms) json["default_time_ms"] = *entry.default_time_ms;
  if (entry.speedup) {
    json["speedup"]["value"] = to_thousandths(entry.speedup->value);
    json["speedup"]["low"] = to_thousandths(entry.speedup->low);
    json["speedup"]["high"] = to_thousandths(entry.speedup->high);
  }
  json["checked_sizes"] = entry.checked_sizes;
  if (entry.local_bytes > 0) json["local_bytes"] = entry.local_bytes;
  json["measured_at"] = entry.measured_at;
  if (!entry.rivals.empty()) json["rivals"] = entry.rivals;
  return json;
}

Json device_json(ProblemBests entries) {
  const DeviceInfo& device = entries.front().device;
  Json json;
  json["name"] = device.name;
  json["vendor"] = device.vendor;
  json["platform"] = device.platform;
  json["driver"] = device.driver;
  json["type"] = device.type;
  for (const auto& [name, value] : device.properties) {
    if (name != "device.type") json["properties"][name.substr(name.find('.') + 1)] = value;
  }
  std::ranges::sort(entries, [](const BestEntry& left, const BestEntry& right) {
    return left.plan.sizes < right.plan.sizes;
  });
  for (const BestEntry& entry : entries) json["bests"].push_back(entry_json(entry));
  return json;
}

Json problem_json(const ProblemBests& entries) {
  const BestEntry& latest = entries.front();
  Json json;
  json["name"] = latest.plan.name;
  json["source_hash"] = latest.source_hash;
  if (!latest.objective.empty()) json["objective"] = latest.objective;
  json["plan"] = latest.plan;
  json["plan"].erase("name");
  json["plan"].erase("sizes");
  std::map<std::array<std::string, 2>, ProblemBests> devices;
  for (const BestEntry& entry : entries) {
    devices[{entry.device.identity(), entry.device.driver}].push_back(entry);
  }
  for (auto& device : devices) json["devices"].push_back(device_json(std::move(device.second)));
  return json;
}

}  // namespace

std::string bests_file_text(std::vector<BestEntry> entries) {
  // Two entries of the same moment must not leave it to chance whose plan is written.
  std::ranges::sort(entries, {}, [](const BestEntry& entry) {
    return entry.device.identity() + entry.device.driver + to_text(entry.plan.sizes);
  });
  sort_latest_first(entries);
  std::map<std::array<std::string, 4>, ProblemBests> problems;
  for (const BestEntry& entry : entries) {
    problems[{entry.plan.name, entry.source_hash, launch_hash(entry.plan), entry.objective}]
        .push_back(entry);
  }
  Json json;
  json["format"] = "ocltune-bests";
  json["version"] = bests_file_version;
  json["problems"] = Json::array();
  for (const auto& problem : problems) json["problems"].push_back(problem_json(problem.second));
  return laid_out(json, 0, 0) + "\n";
}

}  // namespace ocltune
