#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace ocltune {

/// What a run can be limited by.
enum class Resource { compute, memory, local_memory };
constexpr std::array resources = {Resource::compute, Resource::memory, Resource::local_memory};

std::string_view resource_name(Resource resource);

/// A number for each resource, where it is known.
class PerResource {
 public:
  std::optional<double>& operator[](Resource resource) {
    return values_.at(static_cast<std::size_t>(resource));
  }
  std::optional<double> operator[](Resource resource) const {
    return values_.at(static_cast<std::size_t>(resource));
  }

 private:
  std::array<std::optional<double>, resources.size()> values_;
};

/// One run's floating-point operations, bytes of global memory and bytes of local memory.
using Work = PerResource;
/// GFLOP/s and GB/s.
using Rates = PerResource;

Rates rates_of(const Work& work, double time_ms);

/// The least time that some work can take.
struct Floor {
  double time_ms = 0;
  Resource bound_by = Resource::compute;
};

/// Nothing where there is no work, or some of it has no ceiling.
std::optional<Floor> floor_of(const Work& work, const Rates& ceilings);

/// The floor over the time, at most 1. Nothing for a time clearly below the floor: that ceiling
/// does not hold for this run, as when its data stay in a cache.
std::optional<double> share_of_ceiling(const Floor& floor, double time_ms);

}  // namespace ocltune
