#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ocltune/runtime/best_entry.hpp"

namespace ocltune {

constexpr std::size_t most_online_trials = 12;
/// A candidate takes the lead only if it is this many times as fast.
constexpr double least_online_lead = 1.01;

/// A candidate that was tried on the user's device.
struct OnlineTrial {
  Config config;
  /// Over the default.
  double speedup = 0;
  /// It took the lead, and so has passed a leader's checks.
  bool has_led = false;
  /// Empty if it was right.
  std::string failure;
};

/// The latest leader that has not failed since. Null stands for the default.
OnlineTrial* leader_of(std::vector<OnlineTrial>& trials);

/// The configurations in a file of bests that are worth trying on another device, and the order in
/// which to try them. It has no clock and does no I/O.
class Candidates {
 public:
  using Filter = std::function<bool(const Config&)>;

  /// `offered` is what the look-up has chosen, and is tried first. `fits` may rule any out.
  Candidates(const Plan& plan, const DeviceInfo& device, std::span<const BestEntry> entries,
             const Config& offered, const Filter& fits);

  const std::vector<Config>& configs() const { return configs_; }
  /// Nothing once enough have been tried. `has_died` names those that ended a process.
  std::optional<Config> next(std::span<const OnlineTrial> trials, const Filter& has_died) const;

 private:
  class Estimate;

  void place_configs();
  double similarity(std::size_t left, std::size_t right) const;
  void expect_from(const std::vector<const BestEntry*>& entries);

  std::vector<Config> configs_;
  bool starts_with_offer_ = false;
  /// For each, where its values lie among the parameter's, from 0 to 1.
  std::vector<std::vector<double>> places_;
  /// The log of each one's slowdown, in the mean over the tuned devices.
  std::vector<double> expected_;
};

}  // namespace ocltune
