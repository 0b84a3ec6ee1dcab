#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <set>
#include <tuple>

#include "ocltune/runtime/best_entry_json.hpp"
#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/runtime/evidence.hpp"
#include "ocltune/runtime/problem_match.hpp"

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

double to_thousandths(double ratio) {
  return ratio > 1e12 ? ratio : std::max(1.0, std::round(ratio * 1000)) / 1000;
}

Json ranges_json(const SizeRanges& ranges) {
  Json json = Json::object();
  for (const auto& [name, range] : ranges) {
    if (range.from) json[name]["from"] = as_size(*range.from);
    if (range.below) json[name]["below"] = as_size(*range.below);
  }
  return json;
}

Json entry_json(const BestEntry& entry) {
  Json json;
  json["sizes"] = entry.plan.sizes;
  if (entry.serves) json["serves"] = ranges_json(*entry.serves);
  json["config"] = entry.config;
  json["time_ms"] = finite_time_ms(entry.time_ms);
  json["default"] = entry.default_config;
  if (entry.default_time_ms) json["default_time_ms"] = finite_time_ms(*entry.default_time_ms);
  if (finite_speedup(entry.speedup)) {
    json["speedup"]["value"] = to_thousandths(entry.speedup->value);
    json["speedup"]["low"] = to_thousandths(entry.speedup->low);
    json["speedup"]["high"] = to_thousandths(entry.speedup->high);
  }
  json["checked_sizes"] = entry.checked_sizes;
  if (!entry.failed_sizes.empty()) json["failed_sizes"] = entry.failed_sizes;
  if (!entry.outputs_checked) json["outputs_checked"] = false;
  if (!entry.not_sanitized.empty()) json["not_sanitized"] = entry.not_sanitized;
  if (!entry.identity.input_hash.empty()) json["input_hash"] = entry.identity.input_hash;
  if (!entry.identity.program_hash.empty()) json["program_hash"] = entry.identity.program_hash;
  if (entry.local_bytes > 0) json["local_bytes"] = entry.local_bytes;
  json["measured_at"] = entry.measured_at;
  if (!entry.requirement.empty()) json["requirement"] = entry.requirement;
  if (!entry.metrics.empty()) json["metrics"] = entry.metrics;
  if (!entry.front.members.empty()) json["front"] = entry.front;
  if (!entry.rivals.empty()) json["rivals"] = entry.rivals;
  return json;
}

/// What a file holds of one problem on one device and driver.
struct DeviceResults {
  DeviceInfo device;
  ProblemBests entries;
  std::vector<KnownFailure> failures;
};

Json failures_json(const std::vector<KnownFailure>& failures) {
  struct Group {
    std::string measured_at;
    std::set<std::string> configs;
  };
  std::map<std::tuple<Scope, std::string, bool>, Group> groups;
  for (const KnownFailure& failure : failures) {
    Group& group = groups[{failure.sizes, failure.status, failure.disqualified}];
    group.measured_at = std::max(group.measured_at, failure.measured_at);
    group.configs.insert(to_text(failure.config));
  }
  Json list;
  for (const auto& [key, group] : groups) {
    const auto& [sizes, status, disqualified] = key;
    Json& json = list.emplace_back();
    json["sizes"] = sizes;
    json["status"] = status;
    if (disqualified) json["disqualified"] = true;
    json["measured_at"] = group.measured_at;
    json["configs"] = group.configs;
  }
  return list;
}

/// Every fault travels. Of the thousands that may merely not build or launch, only those do that
/// the look-up could offer.
std::vector<KnownFailure> failures_to_write(const ProblemBests& entries) {
  std::set<std::string> named;
  for (const BestEntry& entry : entries) {
    named.insert({to_text(entry.config), to_text(entry.default_config)});
    for (const auto& rival : entry.rivals) named.insert(rival.first);
    for (const FrontMember& member : entry.front.members) named.insert(to_text(member.config));
  }
  std::vector<KnownFailure> failures = listed_failures(entries);
  std::erase_if(failures, [&](const KnownFailure& failure) {
    return !is_fault(failure) && !named.contains(to_text(failure.config));
  });
  return failures;
}

Json device_json(DeviceResults& results) {
  auto& [device, entries, failures] = results;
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
  json["bests"] = Json::array();
  for (const BestEntry& entry : entries) json["bests"].push_back(entry_json(entry));
  if (!failures.empty()) json["failures"] = failures_json(failures);
  return json;
}

Json problem_json(const ProblemBests& entries) {
  const BestEntry& latest = entries.front();
  Json json;
  json["name"] = latest.plan.name;
  json["source_hash"] = latest.source_hash;
  std::set<std::string> files;
  for (const BestEntry& entry : entries) {
    files.insert(entry.problem_files.begin(), entry.problem_files.end());
  }
  if (!files.empty()) json["files"] = files;
  if (!is_version_1(latest)) json["identity"] = latest.identity.parts;
  if (!latest.identity.headers.empty()) json["headers"] = latest.identity.headers;
  if (latest.stale) json["stale"] = true;
  if (!latest.objective.empty()) json["objective"] = latest.objective;
  if (!latest.pick.empty()) json["pick"] = latest.pick;
  json["plan"] = latest.plan;
  json["plan"].erase("name");
  json["plan"].erase("sizes");
  std::map<std::array<std::string, 2>, DeviceResults> devices;
  const auto results_on = [&](const DeviceInfo& device) -> DeviceResults& {
    return devices.try_emplace({device.identity(), device.driver}, DeviceResults{device})
        .first->second;
  };
  for (const BestEntry& entry : entries) results_on(entry.device).entries.push_back(entry);
  for (const KnownFailure& failure : failures_to_write(entries)) {
    results_on(failure.device).failures.push_back(failure);
  }
  for (auto& device : devices) json["devices"].push_back(device_json(device.second));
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
  const std::filesystem::path folder = std::filesystem::current_path();
  for (BestEntry& entry : entries) {
    entry = with_relative_paths(std::move(entry), folder);
    problems[{entry.plan.name, entry.source_hash, problem_id(entry), entry.objective}].push_back(
        entry);
  }
  Json json;
  json["format"] = "ocltune-bests";
  json["version"] = bests_file_version;
  json["problems"] = Json::array();
  for (const auto& problem : problems) json["problems"].push_back(problem_json(problem.second));
  return laid_out(json, 0, 0) + "\n";
}

}  // namespace ocltune
