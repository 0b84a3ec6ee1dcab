#include "ocltune/models/roofline.hpp"

#include <algorithm>

namespace ocltune {
namespace {

/// A rate of 10^9 a second does this much in a millisecond.
constexpr double units_per_ms = 1e6;
/// Ceilings are measurements too.
constexpr double ceiling_error = 0.03;

}  // namespace

std::string_view resource_name(Resource resource) {
  constexpr std::array names = {"compute", "memory", "local_memory"};
  return names.at(static_cast<std::size_t>(resource));
}

Rates rates_of(const Work& work, double time_ms) {
  Rates rates;
  for (const Resource resource : resources) {
    if (work[resource]) rates[resource] = *work[resource] / units_per_ms / time_ms;
  }
  return rates;
}

std::optional<Floor> floor_of(const Work& work, const Rates& ceilings) {
  std::optional<Floor> floor;
  for (const Resource resource : resources) {
    if (work[resource].value_or(0) <= 0) continue;
    if (ceilings[resource].value_or(0) <= 0) return std::nullopt;
    const double time_ms = *work[resource] / units_per_ms / *ceilings[resource];
    if (!floor || time_ms > floor->time_ms) floor = {time_ms, resource};
  }
  return floor;
}

std::optional<double> share_of_ceiling(const Floor& floor, double time_ms) {
  const double share = floor.time_ms / time_ms;
  if (share > 1 + ceiling_error) return std::nullopt;
  return std::min(share, 1.0);
}

}  // namespace ocltune
