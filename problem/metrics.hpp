#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "ocltune/space/value.hpp"

namespace ocltune {

struct Problem;
struct Trial;

/// What can be measured of a kernel beside its time.
constexpr std::array<std::string_view, 6> kernel_metrics = {
    "energy_j", "power_w", "error", "compile_ms", "local_mem_bytes", "private_mem_bytes"};

inline bool is_kernel_metric(std::string_view name) {
  return std::ranges::count(kernel_metrics, name) > 0;
}

/// Those of `kernel_metrics` that the problem lists, minimises or limits. Only they are measured.
/// In an expression, a parameter or a size hides a metric of its name.
std::set<std::string> wanted_metrics(const Problem& problem);

/// Whether a trial that ran must be measured again, as it lacks a wanted metric.
bool lacks_metrics(const std::set<std::string>& wanted, const Trial& trial);

/// The lowest number that a requirement keeps `error` below. It takes the place of the tolerance of
/// real outputs.
std::optional<double> error_limit(const Problem& problem);

/// A command printed metrics, but no time. Its trial's time is then only how long it ran.
inline bool lacks_time(const Scope& metrics) {
  return !metrics.empty() && !metrics.contains("time_ms");
}

}  // namespace ocltune
