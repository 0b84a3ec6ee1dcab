#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ocltune/device/session.hpp"

namespace ocltune::probing {

/// A kernel's work-items.
struct Grid {
  std::size_t items = 1;
  std::size_t group = 1;
};

/// Times kernels on one device, with as much patience as the probe can afford.
class Gauge {
 public:
  Gauge(Session& session, bool brief) : session_(session), brief_(brief) {}

  Session& session() const { return session_; }
  const DeviceInfo& device() const { return session_.info(); }
  bool is_brief() const { return brief_; }

  /// The largest power of two up to `wanted` that the kernel's work-groups may have.
  std::size_t group_size(const cl::Kernel& kernel, std::size_t wanted) const;
  /// Enough work-items to keep every compute unit busy to the end, in groups of at most `group`.
  Grid full_grid(const cl::Kernel& kernel, std::size_t group) const;

  template <typename... Arguments>
  double run_ms(cl::Kernel kernel, const Grid& grid, const Arguments&... arguments) const {
    cl_uint index = 0;
    (kernel.setArg(index++, arguments), ...);
    session_.launch(kernel, {grid.items}, {grid.group});
    return session_.finish().time_ms;
  }

  template <typename Item>
  cl::Buffer buffer(std::size_t count) const {
    return {session_.context(), CL_MEM_READ_WRITE, count * sizeof(Item)};
  }
  template <typename Item>
  void write(const cl::Buffer& buffer, const std::vector<Item>& items) const {
    session_.queue().enqueueWriteBuffer(buffer, CL_TRUE, 0, items.size() * sizeof(Item),
                                        items.data());
  }
  template <typename Item>
  std::vector<Item> read(const cl::Buffer& buffer, std::size_t count) const {
    std::vector<Item> items(count);
    session_.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, count * sizeof(Item), items.data());
    return items;
  }

  /// The shortest of several runs, as disturbances only add time. `share` scales the patience.
  double fastest_ms(const std::function<double()>& run, double share = 1) const;
  /// The same for one round, from runs with enough rounds to dwarf the cost of a launch.
  double fastest_round_ms(const std::function<double(cl_uint rounds)>& run,
                          cl_uint most_rounds) const;

 private:
  Session& session_;
  bool brief_;
};

/// Throws Failure unless `holds`: a figure counts only if the kernel did all of its work.
void require_right(bool holds, const std::string& kernel);

/// GFLOP/s or GB/s.
inline double giga_per_second(std::size_t amount, double time_ms) {
  return static_cast<double>(amount) / 1e6 / time_ms;
}

}  // namespace ocltune::probing
