#pragma once

#include <string>
#include <vector>

#include "ocltune/runtime/launch_record.hpp"

namespace ocltune::capture {

/// Joins the records of all processes into one for each kernel and launch shape, the slowest first.
/// A kernel that goes through many ranges gets one for all of them.
std::vector<LaunchRecord> group_launches(std::vector<LaunchRecord> records);

/// Every launch of which the record holds the numbers. Some may come twice.
std::vector<LaunchValues> known_launches(const LaunchRecord& record);

/// "512x512", or "many" for a kernel with many ranges.
std::string range_text(const LaunchRecord& record);
/// That, with the work-group's shape: "512x512 / 16x16".
std::string shape_text(const LaunchRecord& record);

}  // namespace ocltune::capture
