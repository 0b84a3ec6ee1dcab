#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "ocltune/analysis/comparison/variants.hpp"
#include "ocltune/base/json_output.hpp"
#include "ocltune/tuner/tuning/tune.hpp"

// These probe a device briefly where the store lacks a ceiling that they need. If that fails, they
// give no floor. Both are empty where the problem states no counts.
namespace ocltune {

/// Gets a sentence before a probe, and when one fails.
using OnNote = std::function<void(const std::string&)>;

/// How near a winner comes to its device's limits.
struct WinnerRoofline {
  std::optional<Work> work;
  double time_ms = 0;
  Rates ceilings;
  std::optional<Floor> floor;
  /// Why the winner is faster than its floor, if it is.
  std::optional<std::string> explanation;
};

/// Throws nothing that would cost the tuning's result.
WinnerRoofline winner_roofline(const Problem& problem, const TuneSettings& settings,
                               const TuneResult& result, const OnNote& note);
JsonOutput roofline_json(const WinnerRoofline& roofline);

struct VariantFloors {
  std::optional<DeviceInfo> device;
  /// Those with the lowest floors, of `count` in all.
  Variants variants;
  std::size_t count = 0;
  Rates ceilings;
};

VariantFloors variant_floors(const Problem& problem, const Space& space, const std::string& device,
                             const std::filesystem::path& store_file, const OnNote& note);
void add_floors(JsonOutput& json, const VariantFloors& floors);

}  // namespace ocltune
