#include "ocltune/device/session.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <thread>
#include <utility>

#include "ocltune/device/build_log.hpp"
#include "ocltune/device/event_clock.hpp"
#include "ocltune/device/failure.hpp"
#include "ocltune/runtime/launches.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

constexpr std::size_t programs_kept = 64;

cl::NDRange to_range(const std::vector<std::size_t>& sizes) {
  if (sizes.empty()) return cl::NullRange;
  if (sizes.size() == 1) return {sizes[0]};
  if (sizes.size() == 2) return {sizes[0], sizes[1]};
  return {sizes[0], sizes[1], sizes[2]};
}

void wait_until_running(const cl::Event& event) {
  using namespace std::chrono_literals;
  while (event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_RUNNING) {
    std::this_thread::sleep_for(500us);
  }
}

}  // namespace

Session::Session(const Device& device, StageListener listener)
    : info_(device.info),
      listener_(std::move(listener)),
      device_(device.id),
      context_(device_),
      queue_(context_, device_, CL_QUEUE_PROFILING_ENABLE) {}

cl::Program Session::program(const std::string& source, const std::string& options) {
  const auto built = std::ranges::find_if(programs_, [&](const BuiltProgram& candidate) {
    return candidate.options == options && candidate.source == source;
  });
  if (built != programs_.end()) {
    programs_.splice(programs_.begin(), programs_, built);
    return built->program;
  }
  if (listener_) listener_(Stage::build);
  cl::Program program(context_, source);
  if (const cl_int code =
          clBuildProgram(program(), 1, &device_(), options.c_str(), nullptr, nullptr);
      code != CL_SUCCESS) {
    const std::string log =
        with_users_lines(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_), source);
    throw Failure(Status::compile_error,
                  log.empty() ? describe(cl::Error(code, "clBuildProgram")) : log);
  }
  if (programs_.size() == programs_kept) {
    programs_.pop_back();
    launched_shapes_.clear();
  }
  programs_.push_front({source, options, program});
  return program;
}

bool Session::has_program(const std::string& source, const std::string& options) const {
  return std::ranges::any_of(programs_, [&](const BuiltProgram& built) {
    return built.options == options && built.source == source;
  });
}

cl::Kernel Session::kernel(const std::string& source, const std::string& options,
                           const std::string& name) {
  if (kernel_finder_) {
    if (cl::Kernel found = kernel_finder_(source, options, name); found() != nullptr) return found;
  }
  const cl::Program built = program(source, options);
  std::map<std::string, cl::Kernel>& kernels = programs_.front().kernels;
  if (const auto found = kernels.find(name); found != kernels.end()) return found->second;
  try {
    return kernels[name] = cl::Kernel(built, name.c_str());
  } catch (const cl::Error& error) {
    if (error.err() != CL_INVALID_KERNEL_NAME) throw;
    std::string names = built.getInfo<CL_PROGRAM_KERNEL_NAMES>();
    std::vector<std::string> known;
    for (std::size_t end = 0; !names.empty();
         names.erase(0, end == std::string::npos ? end : end + 1)) {
      end = names.find(';');
      known.push_back(names.substr(0, end));
    }
    throw Mismatch(unknown_name("kernel", name, known).what());
  }
}

std::string Session::build_logs() const {
  std::string logs;
  for (const BuiltProgram& built : programs_) {
    const std::string log =
        with_users_lines(built.program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_), built.source);
    if (logs.find(log) == std::string::npos) logs += log;
  }
  return logs;
}

void Session::launch(const cl::Kernel& kernel, const std::vector<std::size_t>& global,
                     const std::vector<std::size_t>& local, const std::string& label,
                     const std::vector<std::size_t>& offset) {
  const std::string name = kernel.getInfo<CL_KERNEL_FUNCTION_NAME>();
  // PoCL aborts on too much local memory, so this cannot be left to the driver.
  const std::size_t local_bytes = kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device_);
  if (const auto obstacle = launch_obstacle(global, local, local_bytes, info_)) {
    throw Failure(Status::launch_error, name + ": " + *obstacle);
  }
  if (!has_useful_events_) {
    // A simulator's times are of no interest, and the test's buffers would be dear there.
    has_useful_events_ = info_.platform == "Oclgrind" || has_useful_events(queue_);
  }
  // A CPU driver compiles again at the first launch of each shape. That is building, not running:
  // it has the longer deadline, and overlaps with other workers.
  const bool may_compile = listener_ && info_.is_cpu() && is_new_shape(kernel, name, global, local);
  if (may_compile) {
    queue_.finish();
    compiled_between_launches_ = !launched_.empty();
    listener_(Stage::build);
  } else if (launched_.empty()) {
    if (listener_) listener_(Stage::run);
  }
  if (launch_listener_) launch_listener_(kernel, launched_.empty());
  if (launched_.empty()) since_first_launch_ = {};
  const Stopwatch stopwatch;
  cl::Event event;
  queue_.enqueueNDRangeKernel(kernel, to_range(offset), to_range(global), to_range(local), nullptr,
                              &event);
  launched_.push_back({label.empty() ? name : label, event, local_bytes});
  if (may_compile) {
    queue_.flush();
    wait_until_running(event);
    listener_(Stage::run);
  }
  if (*has_useful_events_) return;
  queue_.finish();
  launched_.back().host_ms = stopwatch.elapsed_ms();
}

bool Session::is_new_shape(const cl::Kernel& kernel, const std::string& name,
                           const std::vector<std::size_t>& global,
                           const std::vector<std::size_t>& local) {
  const cl::Program program = kernel.getInfo<CL_KERNEL_PROGRAM>();
  std::string shape = fmt::format("{} {} {}", fmt::ptr(program()), name, fmt::join(local, ","));
  // The driver's own choice of local size follows the global size. Its code for small grids
  // differs.
  for (const std::size_t size : global) {
    shape += fmt::format(" {}", local.empty() ? size : std::bit_width(size + 1));
  }
  return launched_shapes_.insert(shape).second;
}

Measurement Session::finish() {
  const std::vector<Launched> launched = std::exchange(launched_, {});
  const bool has_gaps = std::exchange(compiled_between_launches_, false);
  queue_.finish();
  const double host_ms = since_first_launch_.elapsed_ms();
  Measurement measurement;
  for (const auto& [kernel, event, local_bytes, launch_host_ms] : launched) {
    const double time_ms = launch_host_ms.value_or(
        ms_between(event, CL_PROFILING_COMMAND_START, event, CL_PROFILING_COMMAND_END));
    auto entry = std::ranges::find(measurement.launches, kernel, &LaunchTime::kernel);
    if (entry == measurement.launches.end()) entry = measurement.launches.insert(entry, {kernel});
    entry->time_ms += time_ms;
    entry->local_bytes = std::max(entry->local_bytes, local_bytes);
    measurement.time_ms += time_ms;
  }
  if (launched.empty()) return measurement;
  if (!*has_useful_events_) {
    if (!has_gaps) measurement.time_ms = host_ms;
    return measurement;
  }
  const auto until_end = [&](cl_profiling_info from) {
    return ms_between(launched.front().event, from, launched.back().event,
                      CL_PROFILING_COMMAND_END);
  };
  // The gaps between launches are part of what a many-pass variant costs.
  const double device_ms = has_gaps ? measurement.time_ms : until_end(CL_PROFILING_COMMAND_START);
  measurement.time_ms = believable_ms({device_ms, until_end(CL_PROFILING_COMMAND_QUEUED), host_ms});
  if (launched.size() == 1) measurement.launches.front().time_ms = measurement.time_ms;
  return measurement;
}

void Session::abandon() {
  launched_.clear();
  compiled_between_launches_ = false;
  queue_.finish();
}

}  // namespace ocltune
