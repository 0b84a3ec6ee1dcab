#include <algorithm>
#include <numeric>

#include "ocltune/base/files.hpp"
#include "ocltune/base/statistics.hpp"
#include "ocltune/kernels/probe/experiments.hpp"

namespace ocltune::probing {
namespace {

/// One read's time along a chain of `links`, `spacing` words apart. `memory` holds the chain.
template <typename... Memory>
double chase_ns(const Gauge& gauge, const std::string& name, cl_uint links, cl_uint spacing,
                const Memory&... memory) {
  const cl::Kernel kernel = memory_kernel(gauge, name);
  const cl::Buffer end = gauge.buffer<cl_uint>(1);
  // Each run goes on where the last one ended, so it meets nothing that is still cached.
  cl_uint link = 0;
  const auto chase_ms = [&](cl_uint rounds) {
    // Whole laps would end where they began, and prove nothing.
    const cl_uint steps = rounds + 1;
    const double time_ms = gauge.run_ms(kernel, Grid{}, end, steps, link * spacing, memory...);
    for (cl_uint step = 0; step < steps; ++step) link = (link * scatter + 1) & (links - 1);
    require_right(gauge.read<cl_uint>(end, 1).front() == link * spacing, name);
    return time_ms;
  };
  return 1e6 * gauge.fastest_round_ms(chase_ms, 1 << 24);
}

}  // namespace

Scope measure_latencies(const Gauge& gauge) {
  constexpr cl_uint spacing = 128 / sizeof(cl_uint);
  const std::size_t words = working_set_bytes(gauge) / sizeof(cl_uint);
  const auto links = static_cast<cl_uint>(words / spacing);
  const cl::Buffer data = gauge.buffer<cl_uint>(words);
  const cl::Kernel lay_chain = memory_kernel(gauge, "lay_chain");
  gauge.run_ms(lay_chain, {links, gauge.group_size(lay_chain, 256)}, data, spacing);

  constexpr cl_uint local_links = 256;
  return {{"global_latency_ns", chase_ns(gauge, "global_chase", links, spacing, data)},
          {"local_latency_ns", chase_ns(gauge, "local_chase", local_links, 1,
                                        cl::Local(local_links * sizeof(cl_uint)), local_links)}};
}

Scope measure_launches(const Gauge& gauge) {
  const cl::Kernel kernel = memory_kernel(gauge, "count_launch");
  const cl::Buffer counter = gauge.buffer<cl_uint>(1);
  gauge.write(counter, std::vector<cl_uint>{0});
  gauge.run_ms(kernel, Grid{}, counter);

  // The queue is used directly, as the session's own checks would be timed too.
  const cl::CommandQueue& queue = gauge.session().queue();
  std::vector<double> round_trips_us;
  std::vector<double> latencies_us;
  for (const Stopwatch total; round_trips_us.size() < 5 || total.elapsed_ms() < 250;) {
    cl::Event event;
    const Stopwatch stopwatch;
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, {1}, {1}, nullptr, &event);
    queue.finish();
    round_trips_us.push_back(1e3 * stopwatch.elapsed_ms());
    const cl_ulong waited_ns = event.getProfilingInfo<CL_PROFILING_COMMAND_START>() -
                               event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>();
    latencies_us.push_back(static_cast<double>(waited_ns) / 1e3);
  }
  require_right(gauge.read<cl_uint>(counter, 1).front() == 1 + round_trips_us.size(),
                "count_launch");
  return {{"launch_latency_us", median(latencies_us)},
          {"launch_round_trip_us", median(round_trips_us)}};
}

Scope measure_transfers(const Gauge& gauge) {
  const std::size_t bytes = std::min(working_set_bytes(gauge), 256 * mebibyte);
  std::vector<cl_uint> words(bytes / sizeof(cl_uint));
  std::iota(words.begin(), words.end(), cl_uint{1});
  const cl::Buffer data = gauge.buffer<cl_uint>(words.size());
  const cl::CommandQueue& queue = gauge.session().queue();
  const auto gbs = [&](const std::function<void()>& transfer) {
    return giga_per_second(bytes, gauge.fastest_ms([&] {
      const Stopwatch stopwatch;
      transfer();
      // A blocking write may return once the driver has a copy of its own.
      queue.finish();
      return stopwatch.elapsed_ms();
    }));
  };
  const double upload_gbs = gbs([&] { gauge.write(data, words); });
  std::ranges::fill(words, 0);
  const double download_gbs =
      gbs([&] { queue.enqueueReadBuffer(data, CL_TRUE, 0, bytes, words.data()); });
  cl_uint expected = 0;
  require_right(std::ranges::all_of(words, [&](cl_uint word) { return word == ++expected; }),
                "a transfer");
  return {{"upload_gbs", upload_gbs}, {"download_gbs", download_gbs}};
}

}  // namespace ocltune::probing
