#pragma once

#include <map>
#include <string>
#include <vector>

#include "ocltune/runtime/launch_record.hpp"

namespace ocltune::capture {

/// The launches of one kernel at one range, or at many, in all processes.
struct LaunchGroup : LaunchRecord {
  /// How its time divides among the magnitudes of its ranges.
  std::map<std::size_t, double> magnitude_ms;
};

/// Joins the records of all processes into one for each kernel and launch shape, the slowest first.
/// A kernel that goes through many ranges gets one for all of them.
std::vector<LaunchGroup> group_launches(const std::vector<LaunchRecord>& records);

/// Equal for records that differ only in their ranges and scalars.
std::string kernel_key(const LaunchRecord& record);

/// Every launch of which the record holds the numbers. Some may come twice.
std::vector<LaunchValues> known_launches(const LaunchRecord& record);

/// "512x512", or "many" for a kernel with many ranges.
std::string range_text(const LaunchRecord& record);
/// That, with the work-group's shape: "512x512 / 16x16".
std::string shape_text(const LaunchRecord& record);

}  // namespace ocltune::capture
