// Times ocltune_enqueue against the bare OpenCL calls for the same launches, on the first device.
// The queue is held back meanwhile, so that only the host's work for a call is timed.
// Usage: enqueue_overhead [SAMPLES]
#include <fmt/format.h>

#include <cstdlib>
#include <functional>

#include "ocltune/base/statistics.hpp"
#include "ocltune/base/stopwatch.hpp"
#include "ocltune/device/devices.hpp"
#include "ocltune/device/opencl.hpp"
#include "ocltune/problem/problem_file.hpp"
#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/runtime/tuned.hpp"

namespace {

using namespace ocltune;

constexpr int calls_a_sample = 100;

const char* const source = R"(
kernel void advance(global const int* from, global int* to, int by, int n) {
  if (get_global_id(0) < n) to[get_global_id(0)] = from[get_global_id(0)] + by;
})";

TunedBests bests_for(int launches, const Device& device) {
  const std::string text = fmt::format(R"json({{
    "sizes": {{"n": 1000}}, "parameters": {{"GROUP": [64]}},
    "buffers": {{"x": {{"type": "int", "count": "n", "fill": "random"}},
                "y": {{"type": "int", "count": "n", "output": true}}}},
    "launches": {{"for": "i", "in": "range({})", "launches": {{
      "kernel": "advance", "args": ["x", "y", {{"int": "i"}}, {{"int": "n"}}],
      "global": "round_up(n, GROUP)", "local": "GROUP"}}}}}})json",
                                       launches);
  const Config config = {{"GROUP", 64}};
  return TunedBests::from_text(bests_file_text(
      {{.plan = parse_problem({.origin = "advance", .json = text, .source = source}).plan,
        .source_hash = source_hash(source),
        .device = device.info,
        .config = config,
        .time_ms = 1,
        .default_config = config,
        .default_time_ms = 1,
        .measured_at = "2025-01-01T00:00:00.000Z"}}));
}

double time_us(const cl::Context& context, const cl::CommandQueue& queue,
               const std::function<void()>& call) {
  cl::UserEvent gate(context);
  const std::vector<cl::Event> gates = {gate};
  queue.enqueueMarkerWithWaitList(&gates);
  const Stopwatch stopwatch;
  for (int count = 0; count < calls_a_sample; ++count) call();
  const double elapsed_ms = stopwatch.elapsed_ms();
  gate.setStatus(CL_COMPLETE);
  queue.finish();
  return 1000 * elapsed_ms / calls_a_sample;
}

void compare(int launches, int samples, const Device& device) {
  const cl::Context context{cl::Device(device.id)};
  const cl::CommandQueue queue(context);
  const cl::Buffer x(context, CL_MEM_READ_WRITE, 4000);
  const cl::Buffer y(context, CL_MEM_READ_WRITE, 4000);
  cl::Kernel kernel(cl::Program(context, source, true), "advance");
  const TunedBests bests = bests_for(launches, device);
  const auto look_up = [&] { return bests.look_up("advance", source, device.id, {{"n", 1000}}); };
  const TunedPlan plan = look_up();

  const auto bare = [&] {
    for (int pass = 0; pass < launches; ++pass) {
      kernel.setArg(0, x);
      kernel.setArg(1, y);
      kernel.setArg(2, pass);
      kernel.setArg(3, 1000);
      queue.enqueueNDRangeKernel(kernel, cl::NullRange, 1024, 64);
    }
  };
  const std::vector<std::function<void()>> calls = {
      bare,
      [&] {
        plan.enqueue(queue(), {{"x", x()}, {"y", y()}});
      },
      [&] {
        look_up().enqueue(queue(), {{"x", x()}, {"y", y()}});
      }};
  for (const auto& call : calls) call();
  queue.finish();
  std::vector<std::vector<double>> times_us(calls.size());
  for (int sample = 0; sample < samples; ++sample) {
    for (std::size_t way = 0; way < calls.size(); ++way) {
      times_us[way].push_back(time_us(context, queue, calls[way]));
    }
  }
  const double bare_us = median(times_us[0]);
  fmt::print("{:8} {:9.2f} us {:+12.2f} us {:+13.2f} us\n", launches, bare_us,
             median(times_us[1]) - bare_us, median(times_us[2]) - bare_us);
}

}  // namespace

int main(int argc, char** argv) {
  const int samples = std::max(1, argc > 1 ? std::atoi(argv[1]) : 101);
  try {
    const Device device = select_device("");
    fmt::print("{}\nlaunches   bare calls ocltune_enqueue   with a look-up\n", device.info.name);
    for (const int launches : {1, 8, 80}) compare(launches, samples, device);
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
