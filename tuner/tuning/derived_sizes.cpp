#include "ocltune/tuner/tuning/derived_sizes.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "ocltune/problem/source/source_outline.hpp"
#include "ocltune/problem/source/source_scan.hpp"
#include "ocltune/runtime/launches.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

/// Below this, a size is more likely a radius or a count of channels than an extent.
constexpr std::int64_t smallest_extent = 32;
/// A larger constant in the source, or prime factor, is no tile.
constexpr std::int64_t largest_tile = 1024;
/// What a work-item may take at once without any parameter saying so.
constexpr std::int64_t widest_vector = 16;
/// Among so few terms, one that is lost still shows.
constexpr std::int64_t largest_odd = 600;
constexpr std::int64_t largest_common_block = 16'384;

/// In ascending order. A last factor above `largest_tile` need not be a prime.
std::vector<std::int64_t> factors_of(std::int64_t number) {
  std::vector<std::int64_t> factors;
  for (std::int64_t factor = 2; factor <= largest_tile; ++factor) {
    for (; number % factor == 0; number /= factor) factors.push_back(factor);
  }
  if (number > 1) factors.push_back(number);
  return factors;
}

std::vector<std::int64_t> small_constants(const std::string& source) {
  std::vector<std::int64_t> constants;
  for (const std::string& token : tokens_of(without_comments(source))) {
    std::int64_t value = 0;
    std::from_chars(token.data(), token.data() + token.size(), value);
    if (value > 1 && value <= largest_tile && token.find('.') == std::string::npos) {
      constants.push_back(value);
    }
  }
  return constants;
}

}  // namespace

DerivedSize::DerivedSize(const Problem& problem, const KernelDescription& description,
                         const DeviceInfo& device, std::string name, const Config& config,
                         const Config& default_config)
    : problem_(problem),
      description_(description),
      device_(device),
      name_(std::move(name)),
      others_(problem.plan.sizes),
      config_(config),
      default_config_(default_config),
      tuned_(problem.plan.sizes.at(name_).integer()),
      common_block_(largest_tile) {
  find_blocks(config);
  if (problem.default_is_reference) find_blocks(default_config);
  for (const std::int64_t constant : small_constants(problem.source + " " + problem.plan.options)) {
    block_ = std::lcm(block_, std::gcd(tuned_, constant));
    add_to_common_block(constant);
  }
  // A tile that is computed, such as 16 less a border of 2, shows in no constant.
  for (const std::int64_t factor : factors_of(tuned_)) {
    if (factor <= largest_tile) block_ = std::lcm(block_, factor);
  }
  largest_block_ = std::lcm(largest_block_, block_);
  largest_block_ *= std::gcd(tuned_ / largest_block_, widest_vector);
}

std::set<std::int64_t> DerivedSize::common_blocks() const { return {largest_tile, common_block_}; }

void DerivedSize::add_to_common_block(std::int64_t block) {
  if (block < 1 || block > largest_common_block) return;
  const std::int64_t common = std::lcm(common_block_, block);
  if (common <= largest_common_block) common_block_ = common;
}

void DerivedSize::find_blocks(const Config& config) {
  std::int64_t product = 1;
  for (const auto& [name, value] : config) {
    if (!value.is_integer() || value.integer() < 2) continue;
    block_ = std::lcm(block_, std::gcd(tuned_, value.integer()));
    add_to_common_block(value.integer());
    product *= std::gcd(tuned_ / product, value.integer());
  }
  largest_block_ = std::lcm(largest_block_, product);
  const auto divisor = [&](std::size_t extent) {
    return std::gcd(tuned_, static_cast<std::int64_t>(extent));
  };
  walk_launches(problem_.plan.launches, scope_at(tuned_, config), {[&](const Launch& launch) {
                  for (const std::size_t local : launch.local) {
                    block_ = std::lcm(block_, divisor(local));
                    add_to_common_block(static_cast<std::int64_t>(local));
                  }
                  for (std::size_t axis = 0; axis < launch.global.size(); ++axis) {
                    // A grid of a fixed size may give each work-item an equal share.
                    if (!launch.step.global[axis].names().empty()) continue;
                    largest_block_ = std::lcm(largest_block_, divisor(launch.global[axis]));
                  }
                }});
}

Scope DerivedSize::sizes_with(std::int64_t value) const {
  Scope sizes = others_;
  sizes[name_] = value;
  return sizes;
}

DerivedSize DerivedSize::beside(Scope others) const {
  DerivedSize moved = *this;
  moved.others_ = std::move(others);
  return moved;
}

Scope DerivedSize::scope_at(std::int64_t value, const Config& config) const {
  return full_scope(problem_.plan.space, constants_of(sizes_with(value), device_), config);
}

std::optional<DerivedSize::Demand> DerivedSize::demand_at(std::int64_t value) const {
  const Plan& plan = problem_.plan;
  Demand demand;
  bool fits = true;
  try {
    const Scope constants = constants_of(sizes_with(value), device_);
    if (broken_constraint(plan.space, constants, config_) ||
        (problem_.default_is_reference &&
         broken_constraint(plan.space, constants, default_config_))) {
      return std::nullopt;
    }
    const Scope scope = scope_at(value, config_);
    const Scope tuned_scope = scope_at(tuned_, config_);
    for (const BufferSpec& buffer : description_.buffers) {
      const std::size_t count = evaluate_count(buffer.count, scope);
      fits &= buffer.fill.kind != Fill::Kind::file ||
              count == evaluate_count(buffer.count, tuned_scope);
      fits &= buffer.expect.kind != Fill::Kind::file;
      demand.bytes += static_cast<double>(count) * static_cast<double>(buffer.type.bytes());
    }
    walk_launches(plan.launches, scope, {[&](const Launch& launch) {
                    fits &= !launch_obstacle(launch.global, launch.local, 0, device_);
                    demand.work_items =
                        std::max(demand.work_items,
                                 std::accumulate(launch.global.begin(), launch.global.end(), 1.0,
                                                 std::multiplies<double>()));
                  }});
  } catch (const Error&) {
    return std::nullopt;
  }
  return fits && demand.work_items > 0 ? std::optional(demand) : std::nullopt;
}

bool DerivedSize::can_run(std::int64_t value) const {
  return value > 0 && value != tuned_ && demand_at(value);
}

std::vector<std::int64_t> DerivedSize::smaller() const {
  std::vector<std::int64_t> values;
  std::int64_t value = block_;
  const auto grow = [&](std::int64_t factor) {
    if (value >= smallest_extent && can_run(value)) values.push_back(value);
    value *= factor;
  };
  for (const std::int64_t factor : factors_of(tuned_ / block_)) {
    if (factor <= largest_tile) grow(factor);
    // No kernel needs so large a factor, so any other odd one will do in its place.
    while (factor > largest_tile && value <= tuned_ / 7) grow(7);
  }
  return values;
}

std::int64_t DerivedSize::odd() const {
  // A few whole blocks and a part of one, where that is small enough.
  const std::int64_t wanted = std::max(block_, smallest_extent) / 3 * 7;
  std::int64_t value = std::max<std::int64_t>(3, std::min({wanted, largest_odd, tuned_ / 2}));
  while (factors_of(value).size() > 1 || tuned_ % value == 0) ++value;
  return value;
}

/// A count that is written as a number may stand for the size, and would not grow with it.
bool DerivedSize::may_outgrow_a_buffer() const {
  return tuned_ >= smallest_extent &&
         std::ranges::any_of(description_.buffers, [&](const BufferSpec& buffer) {
           return buffer.count.names().empty() &&
                  evaluate_count(buffer.count, {}) >= static_cast<std::size_t>(tuned_);
         });
}

std::optional<std::int64_t> DerivedSize::larger(bool is_odd, double run_ms, double limit_ms,
                                                double limit_bytes) const {
  const std::optional<Demand> now = demand_at(tuned_);
  if (!now || may_outgrow_a_buffer() || tuned_ > std::int64_t{1} << 60) return std::nullopt;
  // The less a check would show, the less it may cost; but a little more is better than none.
  struct Choice {
    std::int64_t value;
    double share;
  };
  const std::int64_t step = is_odd ? 1 : largest_block_;
  const std::int64_t quarter = std::max(step, tuned_ / 4 / step * step);
  for (const auto& [even, share] :
       {Choice{4 * tuned_, 1}, Choice{2 * tuned_, 0.4}, Choice{tuned_ + quarter, 1}}) {
    const std::int64_t value = is_odd ? even | 1 : even;
    const std::optional<Demand> then = demand_at(value);
    if (!then) continue;
    // More work-items on the same buffers are likely to reach beyond them.
    if (then->bytes <= now->bytes && then->work_items > now->work_items) return std::nullopt;
    const double factor = static_cast<double>(value) / static_cast<double>(tuned_);
    const double growth = std::max(factor, then->bytes / now->bytes);
    // The work often grows faster than the data, as that of a matrix product does.
    const double expected_ms =
        run_ms * growth * (growth > 1.1 * factor ? factor : std::sqrt(factor));
    if (then->bytes <= share * limit_bytes && expected_ms <= share * limit_ms) return value;
  }
  return std::nullopt;
}

}  // namespace ocltune
