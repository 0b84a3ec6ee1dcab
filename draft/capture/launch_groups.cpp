#include "ocltune/draft/capture/launch_groups.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>

namespace ocltune::capture {
namespace {

void absorb(LaunchGroup& whole, const LaunchGroup& part) {
  for (const auto& [magnitude, time_ms] : part.magnitude_ms)
    whole.magnitude_ms[magnitude] += time_ms;
  whole.launches += part.launches;
  whole.time_ms += part.time_ms;
  whole.has_unlisted = whole.has_unlisted || part.has_unlisted;
  for (const LaunchValues& launch : part.listed) {
    const auto is_it = [&](const LaunchValues& listed) { return listed.has_numbers_of(launch); };
    if (std::ranges::none_of(whole.listed, is_it)) whole.listed.push_back(launch);
  }
  if (whole.listed.size() > most_listed_launches) whole.has_unlisted = true;
  for (const auto& [slot, launch] : part.extremes) {
    whole.extremes[whole.extremes.empty() ? 0 : whole.extremes.rbegin()->first + 1] = launch;
  }
  std::ranges::copy(part.samples, std::back_inserter(whole.samples));
  if (whole.obstacle.empty()) whole.obstacle = part.obstacle;
}

std::string shape_key(const LaunchRecord& record) {
  if (record.has_many_ranges) return kernel_key(record);
  const LaunchValues& first = record.listed.front();
  return fmt::format("{} {} {}", kernel_key(record), first.global, first.offset);
}

std::vector<LaunchGroup> joined(const std::vector<LaunchGroup>& parts) {
  std::vector<LaunchGroup> groups;
  std::map<std::string, std::size_t> positions;
  for (const LaunchGroup& part : parts) {
    const auto [position, is_new] = positions.emplace(shape_key(part), groups.size());
    if (is_new) {
      groups.push_back(part);
    } else {
      absorb(groups[position->second], part);
    }
  }
  return groups;
}

}  // namespace

std::vector<LaunchGroup> group_launches(const std::vector<LaunchRecord>& records) {
  std::vector<LaunchGroup> groups;
  groups.reserve(records.size());
  for (const LaunchRecord& record : records) {
    groups.push_back({record, {{record.listed.front().magnitude(), record.time_ms}}});
  }
  groups = joined(groups);
  std::map<std::string, std::size_t> shapes;
  for (const LaunchGroup& group : groups) {
    shapes[kernel_key(group)] += group.has_many_ranges ? most_launch_shapes + 1 : 1;
  }
  for (LaunchGroup& group : groups) {
    group.has_many_ranges = shapes.at(kernel_key(group)) > most_launch_shapes;
  }
  groups = joined(groups);
  std::ranges::stable_sort(groups, std::greater(), &LaunchGroup::time_ms);
  return groups;
}

std::string kernel_key(const LaunchRecord& record) {
  return fmt::format("{} {} {} {} {} {}", record.program.empty() ? record.obstacle : record.program,
                     record.kernel, record.device, layout_text(record.layout),
                     record.listed.front().global.size(), record.local);
}

std::vector<LaunchValues> known_launches(const LaunchRecord& record) {
  std::vector<LaunchValues> launches = record.listed;
  for (const auto& extreme : record.extremes) launches.push_back(extreme.second);
  for (const RecordedSample& sample : record.samples) launches.push_back(sample.launch);
  return launches;
}

std::string range_text(const LaunchRecord& record) {
  if (record.has_many_ranges) return "many";
  return fmt::format("{}", fmt::join(record.listed.front().global, "x"));
}

std::string shape_text(const LaunchRecord& record) {
  const std::string range = record.has_many_ranges ? "many ranges" : range_text(record);
  return record.local.empty() ? range : fmt::format("{} / {}", range, fmt::join(record.local, "x"));
}

}  // namespace ocltune::capture
