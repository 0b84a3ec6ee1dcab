#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "ocltune/base/files.hpp"
#include "ocltune/kernels/probe/experiments.hpp"

namespace ocltune::probing {
namespace {

const char* const source =
#include "kernels/probe/memory.cl.inc"
    ;

/// How a work-item walks global memory.
struct Pattern {
  cl_uint count;
  cl_uint coalesced;
};

/// Long and short coalesced walks, and a contiguous one. Devices differ in which is fastest.
constexpr std::array<Pattern, 3> patterns = {{{16, 1}, {4, 1}, {16, 0}}};
constexpr std::size_t fewest_visits = 4;
constexpr std::size_t local_slots = 8;

/// A buffer whose word i holds i * scatter + salt after each pass.
class GlobalMemory {
 public:
  GlobalMemory(const Gauge& gauge, std::size_t bytes)
      : gauge_(gauge),
        lanes_(memory_lanes(gauge)),
        vectors_(bytes / sizeof(cl_uint) / lanes_),
        data_(gauge.buffer<char>(bytes)),
        sums_(gauge.buffer<cl_uint>(vectors_ / fewest_visits)) {}

  double write_ms(const Pattern& pattern) { return pass_ms("global_write", pattern, ++salt_); }
  double read_ms(const Pattern& pattern) const { return pass_ms("global_read", pattern, sums_); }
  double update_ms(const Pattern& pattern) {
    ++salt_;
    return pass_ms("global_update", pattern);
  }

  /// Reads everything, which proves the reading and whatever wrote before it.
  void check(const Pattern& pattern, const std::string& kernel) const {
    read_ms(pattern);
    const auto [items, group] = grid(memory_kernel(gauge_, "global_read"), pattern);
    const std::vector<cl_uint> sums = gauge_.read<cl_uint>(sums_, items);
    const std::size_t count = pattern.count;
    bool right = true;
    for (std::size_t item = 0; item < items; ++item) {
      const std::size_t place = item & (group - 1);
      const std::size_t first =
          pattern.coalesced != 0 ? (item - place) * count + place : item * count;
      const std::size_t step = pattern.coalesced != 0 ? group : 1;
      const std::size_t vector_sum = count * first + step * (count * (count - 1) / 2);
      const std::size_t word_sum =
          vector_sum * lanes_ * lanes_ + count * (lanes_ * (lanes_ - 1) / 2);
      right =
          right && sums[item] == static_cast<cl_uint>(word_sum * scatter + count * lanes_ * salt_);
    }
    require_right(right, kernel);
  }

 private:
  Grid grid(const cl::Kernel& kernel, const Pattern& pattern) const {
    return {vectors_ / pattern.count, gauge_.group_size(kernel, 256)};
  }

  template <typename... Further>
  double pass_ms(const std::string& name, const Pattern& pattern, const Further&... further) const {
    const cl::Kernel kernel = memory_kernel(gauge_, name);
    return gauge_.run_ms(kernel, grid(kernel, pattern), data_, pattern.count, pattern.coalesced,
                         further...);
  }

  const Gauge& gauge_;
  std::size_t lanes_;
  std::size_t vectors_;
  cl::Buffer data_;
  cl::Buffer sums_;
  cl_uint salt_ = 0;
};

double local_gbs(const Gauge& gauge, const std::string& name) {
  const cl::Kernel kernel = memory_kernel(gauge, name);
  const std::size_t words = local_slots * memory_lanes(gauge);
  const std::size_t item_bytes = words * sizeof(cl_uint);
  // At least two groups must fit a compute unit.
  const std::size_t room = gauge.device().limit("local_mem_size") / 2 / item_bytes;
  const Grid grid = gauge.full_grid(kernel, std::min<std::size_t>(128, room));
  const cl::Buffer output = gauge.buffer<cl_uint>(grid.items);
  cl_uint rounds = 0;
  const double round_ms = gauge.fastest_round_ms(
      [&](cl_uint wanted) {
        rounds = wanted;
        return gauge.run_ms(kernel, grid, output, rounds, cl::Local(grid.group * item_bytes));
      },
      1 << 20);
  std::size_t items_seen = 0;
  const auto is_right = [&](cl_uint sum) {
    return sum == static_cast<cl_uint>(++items_seen * words * rounds);
  };
  require_right(std::ranges::all_of(gauge.read<cl_uint>(output, grid.items), is_right), name);
  return giga_per_second(grid.items * item_bytes, round_ms);
}

}  // namespace

cl_uint memory_lanes(const Gauge& gauge) { return gauge.device().is_cpu() ? 16 : 4; }

cl::Kernel memory_kernel(const Gauge& gauge, const std::string& name) {
  return gauge.session().kernel(
      source, fmt::format("-DLANES={} -DSCATTER={}u", memory_lanes(gauge), scatter), name);
}

std::size_t working_set_bytes(const Gauge& gauge) {
  const DeviceInfo& device = gauge.device();
  // A GPU may report only its first-level cache, and have a last level of 256 MiB.
  const std::size_t cache = device.is_cpu()
                                ? std::max(device.limit("global_mem_cache_size"), 16 * mebibyte)
                                : 256 * mebibyte;
  const std::size_t wanted = std::bit_ceil(cache * (gauge.is_brief() ? 4 : 8));
  const std::size_t room = std::min(
      {device.limit("max_mem_alloc_size"), device.limit("global_mem_size") / 4, 2048 * mebibyte});
  const std::size_t most = std::min(wanted, std::bit_floor(room));
  if (device.is_cpu()) return most;

  // A simulator passes for a GPU, and would take hours over that much.
  constexpr double long_pass_ms = 20;
  for (std::size_t bytes = mebibyte / 16; bytes < most; bytes *= 4) {
    GlobalMemory sample(gauge, bytes);
    if (gauge.fastest_ms([&] { return sample.write_ms(patterns[0]); }, 0.05) > long_pass_ms) {
      return bytes;
    }
  }
  return most;
}

Scope measure_global_bandwidth(const Gauge& gauge) {
  const std::size_t bytes = working_set_bytes(gauge);
  GlobalMemory memory(gauge, bytes);
  const auto peak_gbs = [&](const std::string& kernel, auto pass_ms) {
    double fastest_ms = INFINITY;
    for (const Pattern& pattern : patterns) {
      const auto pass = [&] { return std::invoke(pass_ms, memory, pattern); };
      fastest_ms = std::min(fastest_ms, gauge.fastest_ms(pass, 0.4));
      memory.check(pattern, kernel);
    }
    return giga_per_second(bytes, fastest_ms);
  };
  return {{"global_write_gbs", peak_gbs("global_write", &GlobalMemory::write_ms)},
          {"global_read_gbs", peak_gbs("global_read", &GlobalMemory::read_ms)},
          {"global_update_gbs", 2 * peak_gbs("global_update", &GlobalMemory::update_ms)},
          {"working_set_bytes", bytes}};
}

Scope measure_local_bandwidth(const Gauge& gauge) {
  return {{"local_read_gbs", local_gbs(gauge, "local_read")},
          {"local_write_gbs", local_gbs(gauge, "local_write")}};
}

}  // namespace ocltune::probing
