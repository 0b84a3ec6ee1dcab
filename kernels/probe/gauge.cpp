#include "ocltune/kernels/probe/gauge.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "ocltune/device/failure.hpp"

namespace ocltune::probing {

std::size_t Gauge::group_size(const cl::Kernel& kernel, std::size_t wanted) const {
  const cl::Device handle = session_.queue().getInfo<CL_QUEUE_DEVICE>();
  return std::bit_floor(std::min({std::max<std::size_t>(wanted, 1),
                                  kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(handle),
                                  handle.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>().front()}));
}

Grid Gauge::full_grid(const cl::Kernel& kernel, std::size_t group) const {
  const std::size_t units = device().limit("max_compute_units");
  // A CPU's parallelism is in the kernel's own vectors. A GPU's unit holds up to 2,560 work-items,
  // which 64 groups of 128 or more fill several times.
  if (device().is_cpu()) return {units * 256, 1};
  const std::size_t size = group_size(kernel, group);
  return {units * 64 * size, size};
}

double Gauge::fastest_ms(const std::function<double()>& run, double share) const {
  const double patience_ms = share * (brief_ ? 100 : 500);
  double fastest = INFINITY;
  const Stopwatch stopwatch;
  for (int runs = 0; runs < 2 || stopwatch.elapsed_ms() < patience_ms; ++runs) {
    if (const double time_ms = run(); time_ms > 0) fastest = std::min(fastest, time_ms);
  }
  if (std::isinf(fastest)) throw Failure(Status::launch_error, "the device's clock gives no times");
  return fastest;
}

double Gauge::fastest_round_ms(const std::function<double(cl_uint)>& run,
                               cl_uint most_rounds) const {
  const double wanted_ms = brief_ ? 5 : 10;
  cl_uint rounds = 1;
  // A stall must not pass for a long run, so that takes two in a row.
  for (int long_runs = 0; long_runs < 2 && rounds < most_rounds;) {
    long_runs = run(rounds) < wanted_ms ? 0 : long_runs + 1;
    if (long_runs == 0) rounds = std::min(2 * rounds, most_rounds);
  }
  return fastest_ms([&] { return run(rounds); }) / rounds;
}

void require_right(bool holds, const std::string& kernel) {
  if (!holds) throw Failure(Status::wrong_result, kernel + " gave a wrong result");
}

}  // namespace ocltune::probing
