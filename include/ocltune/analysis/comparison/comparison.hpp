#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/device/devices.hpp"
#include "ocltune/problem/output.hpp"
#include "ocltune/tuner/tuning/tune.hpp"

namespace ocltune {

/// One way to time a row.
struct ComparedTime {
  double time_ms = 0;
  /// The baseline's time over this one. Unset where there is no baseline.
  std::optional<Speedup> speedup;
};

/// The host's plain code, or one device with its best configuration.
struct ComparisonRow {
  std::string name;
  /// Unset for the host.
  std::optional<Device> device;
  /// Why there are no times, if there are none.
  std::string failure;

  Config config;
  /// False where the store already held the configuration.
  bool tuned_now = false;
  ComparedTime compute;
  /// With preparation and transfers.
  ComparedTime total;
  /// From the reference.
  std::optional<Deviation> deviation;

  bool has_times() const { return failure.empty(); }
};

/// Chooses a row's compute time or its total time.
using Timing = ComparedTime ComparisonRow::*;

struct Comparison {
  Scope sizes;
  std::vector<ComparisonRow> rows;
  /// The index of the host's row, else of the first CPU device that works.
  std::optional<std::size_t> baseline;
};

/// Tunes the problem on each device for which the store has no exact best, then times them all.
/// `settings.pool.device` is ignored. A device that fails gets a row that says so, but a mistake
/// that every device meets is thrown as an Error.
Comparison compare(const Problem& problem, const std::vector<Device>& devices,
                   const TuneSettings& settings);

/// The same at each of several sizes of one problem. The sizes that a device lacks are tuned in one
/// sweep, whose budget is that of `settings` for each of them. `on_size` precedes each comparison.
std::vector<Comparison> compare_sizes(const std::vector<Problem>& problems,
                                      const std::vector<Device>& devices,
                                      const TuneSettings& settings,
                                      const std::function<void(const Problem&)>& on_size);

/// Null where no row has times.
const ComparisonRow* fastest_row(const Comparison& comparison, Timing timing);

}  // namespace ocltune
