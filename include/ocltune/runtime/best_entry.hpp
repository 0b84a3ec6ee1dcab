#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/runtime/device_info.hpp"
#include "ocltune/runtime/plan.hpp"

namespace ocltune {

/// The default's time over the winner's, with a 95 % confidence interval.
struct Speedup {
  double value = 1;
  double low = 1;
  double high = 1;

  bool is_tie() const { return low <= 1 && high >= 1; }
};

/// The best configuration of one problem, at one size, on one device.
struct BestEntry {
  /// With the name, and the sizes that it was tuned at.
  Plan plan;
  std::string source_hash;
  /// Empty where the time was minimised.
  std::string objective;
  DeviceInfo device;

  Config config;
  double time_ms = 0;
  Config default_config;
  /// Unset where the default failed.
  std::optional<double> default_time_ms;
  std::optional<Speedup> speedup;
  /// The further sizes at which it gave the right result.
  std::vector<Scope> checked_sizes;
  /// The most local memory that one of its launches took, the kernel's own arrays included.
  std::size_t local_bytes = 0;
  /// Other configurations, by their to_text(), and how many times slower each was. Unset: it
  /// failed.
  std::map<std::string, std::optional<double>> rivals;
  /// ISO 8601 in UTC, so that the later text is the later time.
  std::string measured_at;
};

/// Identifies OpenCL source. Line endings, blank lines and #line directives do not count.
std::string source_hash(std::string_view source);

/// Identifies what a plan builds and launches: its options, defines, launches and scratch counts.
std::string launch_hash(const Plan& plan);

}  // namespace ocltune
