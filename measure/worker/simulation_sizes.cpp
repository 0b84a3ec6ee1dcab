#include "ocltune/measure/worker/simulation_sizes.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/runtime/launches.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

constexpr double few_elements = 256;
/// More than a block whose size a kernel states in its source.
constexpr double many_elements = 16'384;
/// Also the widest vector.
constexpr std::int64_t smallest_size = 16;
/// Larger parameters are rarely a tile's side, or the length of a loop's step.
constexpr std::int64_t widest_tile = 32;
constexpr std::int64_t longest_step = 256;

double product(const std::vector<std::size_t>& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), 1.0, std::multiplies<double>());
}

}  // namespace

SimulationSizes::SimulationSizes(const Problem& problem, Scope constants, Config config)
    : problem_(problem), constants_(std::move(constants)), config_(std::move(config)) {
  for (const auto& [name, value] : config_) {
    if (value.is_integer() && value.integer() > 1) factors_.push_back(value.integer());
  }
}

std::optional<Footprint> SimulationSizes::footprint(const Scope& sizes) const {
  const Plan& plan = problem_.plan;
  const Scope constants = with_sizes(constants_, sizes);
  Footprint all;
  bool can_launch = true;
  std::vector<std::string> kernels;
  const auto add = [&](const Launch& launch) {
    for (std::size_t axis = 0; axis < launch.local.size(); ++axis) {
      can_launch =
          can_launch && launch.local[axis] > 0 && launch.global.at(axis) % launch.local[axis] == 0;
    }
    all.work_items = std::max(all.work_items, product(launch.global));
    all.work_groups = std::max(all.work_groups, product(launch.global) / product(launch.local));
    kernels.push_back(launch.step.kernel);
  };
  try {
    if (broken_constraint(plan.space, constants, config_)) return std::nullopt;
    const Scope scope = full_scope(plan.space, constants, config_);
    for (const PlanBuffer& buffer : plan.buffers) {
      const auto count = static_cast<double>(evaluate_count(buffer.count, scope));
      all.elements = std::max(all.elements, count);
      all.bytes += count * static_cast<double>(buffer.type.bytes());
    }
    walk_launches(plan.launches, scope, {add});
  } catch (const Error&) {
    return std::nullopt;
  }
  if (!can_launch || (kernels.empty() && !plan.launches.empty())) return std::nullopt;
  const bool is_straight = std::ranges::all_of(plan.launches, &Step::is_launch);
  if (!kernels.empty() && plan.setup.empty() && is_straight &&
      std::ranges::count(kernels, kernels.front()) == 1) {
    all.first_kernel = kernels.front();
  }
  // A workload of its own declares no buffers, so its sizes and data have to stand for them.
  if (plan.buffers.empty()) {
    all.elements = 1;
    for (const auto& [name, size] : sizes) {
      if (size.is_number()) all.elements *= std::max(1.0, size.number());
    }
    for (const auto& [name, data] : problem_.files) {
      all.elements += static_cast<double>(data.size()) / sizeof(float);
    }
    all.bytes = sizeof(float) * all.elements;
  }
  return all;
}

/// In the order of preference.
std::vector<std::int64_t> SimulationSizes::smaller_values(std::int64_t size, Aim aim) const {
  if (aim == Aim::same_divisibility) {
    // The tuned size is a multiple of this, and a kernel may rely on that without saying so.
    std::int64_t unit = std::gcd(size, smallest_size);
    for (const std::int64_t factor : factors_) unit *= std::gcd(size / unit, factor);
    if (size / unit % 2 != 0) return {};
    return {size / 2};
  }
  std::int64_t odd = 1;
  for (const std::int64_t factor : factors_) odd = std::lcm(odd, std::gcd(size, factor));
  odd >>= std::countr_zero(static_cast<std::uint64_t>(odd));
  const std::uint64_t power = std::bit_floor(static_cast<std::uint64_t>((size - 1) / odd));
  return {odd * static_cast<std::int64_t>(power), size / 2};
}

/// A missing barrier between two tiles shows only if a loop makes two passes. That loop is taken to
/// run over the sizes that do not change the launches, or else over any.
Scope SimulationSizes::least_sizes(Aim aim) const {
  const Scope& tuned = problem_.plan.sizes;
  const auto two_tiles = [&](std::int64_t widest) {
    std::int64_t least = smallest_size;
    if (aim == Aim::smallest || problem_.source.find("barrier") == std::string::npos) return least;
    for (const std::int64_t factor : factors_) {
      if (factor <= widest) least = std::max(least, 2 * factor);
    }
    return least;
  };
  const double work_items = footprint(tuned).value_or(Footprint{}).work_items;
  Scope least;
  for (const auto& [name, size] : tuned) {
    if (!size.is_integer() || size.integer() <= smallest_size || work_items == 0) continue;
    const auto doubled = footprint(with_sizes(tuned, {{name, 2 * size.integer()}}));
    if (doubled && doubled->work_items == work_items) least[name] = two_tiles(longest_step);
  }
  const std::int64_t other = least.empty() ? two_tiles(widest_tile) : smallest_size;
  for (const auto& [name, size] : tuned) least.try_emplace(name, other);
  return least;
}

Scope SimulationSizes::shrunk(Aim aim) const {
  Scope sizes = problem_.plan.sizes;
  // Captured data fit only the scalars that they were captured with.
  if (problem_.plan.captured) return sizes;
  Footprint now = footprint(sizes).value_or(Footprint{});
  const double fewest_groups = aim == Aim::smallest ? 0 : std::min(now.work_groups, 2.0);
  const Scope least = least_sizes(aim);
  const auto shrinks = [&](const std::string& name) {
    for (const std::int64_t value : smaller_values(sizes.at(name).integer(), aim)) {
      const Scope smaller = with_sizes(sizes, {{name, value}});
      const std::optional<Footprint> then =
          value >= least.at(name).integer() ? footprint(smaller) : std::nullopt;
      if (!then || then->work_groups < fewest_groups) continue;
      sizes = smaller;
      now = *then;
      return true;
    }
    return false;
  };
  const double enough = aim == Aim::small ? few_elements : many_elements;
  while (aim == Aim::smallest || now.elements > enough) {
    std::vector<std::string> names = names_of(sizes);
    std::erase_if(names, [&](const std::string& name) {
      return !sizes.at(name).is_integer() || sizes.at(name).integer() <= smallest_size;
    });
    std::ranges::stable_sort(names, std::greater(),
                             [&](const std::string& name) { return sizes.at(name).integer(); });
    if (std::ranges::none_of(names, shrinks)) break;
  }
  return sizes;
}

Scope SimulationSizes::small() const { return shrunk(Aim::small); }
Scope SimulationSizes::smallest() const { return shrunk(Aim::smallest); }
Scope SimulationSizes::of_same_divisibility() const { return shrunk(Aim::same_divisibility); }

}  // namespace ocltune
