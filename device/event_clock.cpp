#include "ocltune/device/event_clock.hpp"

#include <algorithm>
#include <cstdint>

#include "ocltune/base/stopwatch.hpp"

namespace ocltune {

double ms_between(const cl::Event& first, cl_profiling_info from, const cl::Event& last,
                  cl_profiling_info to) {
  cl_ulong start_ns = 0;
  cl_ulong end_ns = 0;
  first.getProfilingInfo(from, &start_ns);
  last.getProfilingInfo(to, &end_ns);
  return static_cast<double>(static_cast<std::int64_t>(end_ns - start_ns)) / 1e6;
}

bool has_useful_events(const cl::CommandQueue& queue) {
  // A broken clock never agrees with the host's. A sound one may need a longer command to do so.
  for (int attempt = 0; attempt < 20; ++attempt) {
    const std::size_t bytes = std::size_t{1} << std::min(18 + attempt, 24);
    const cl::Buffer buffer(queue.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, 2 * bytes);
    // The first copy also allocates, outside the event's time.
    for (int copies = 0; copies < 2; ++copies) {
      cl::Event event;
      const Stopwatch host;
      queue.enqueueCopyBuffer(buffer, buffer, 0, bytes, bytes, nullptr, &event);
      queue.finish();
      const double device_ms =
          ms_between(event, CL_PROFILING_COMMAND_START, event, CL_PROFILING_COMMAND_END);
      if (most_host_ratio * device_ms > host.elapsed_ms()) return true;
    }
  }
  return false;
}

}  // namespace ocltune
