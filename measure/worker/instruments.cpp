#include "ocltune/measure/worker/instruments.hpp"

#include <algorithm>
#include <utility>

#include "ocltune/device/compile_time.hpp"
#include "ocltune/device/sensors/power_window.hpp"
#include "ocltune/problem/goal.hpp"
#include "ocltune/problem/metrics.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

/// Energy and power are one measurement.
std::set<std::string> with_power(std::set<std::string> metrics) {
  if (metrics.contains("energy_j")) metrics.insert("power_w");
  return metrics;
}

std::set<std::string> minimised_metrics(Problem problem) {
  const auto is_function = [&](const Expression& objective) {
    return problem.functions.names.contains(objective.text());
  };
  // A function may read any of them.
  if (std::ranges::none_of(objectives_of(problem), is_function)) problem.metrics.clear();
  problem.requirements.clear();
  return wanted_metrics(problem);
}

}  // namespace

Instruments::Instruments(const Problem& problem, const Device& device, Session& session,
                         CoordinatorLink& link)
    : device_(device.id),
      link_(link),
      wanted_(with_power(wanted_metrics(problem))),
      minimised_(with_power(minimised_metrics(problem))) {
  for (const std::string& name : wanted_) {
    if (is_kernel_metric(name)) continue;
    throw unknown_name("metric", name, {kernel_metrics.begin(), kernel_metrics.end()});
  }
  if (wants("error") && !problem.outputs_checked) {
    throw Error("'error' needs outputs that are compared with a reference, and none is checked");
  }
  if (wants("power_w") && problem.cold_cache) {
    throw Error(
        "energy is measured over many runs in a row, whose caches cannot be cold; remove "
        "\"cache\": \"cold\" for this tuning");
  }
  if (wants("power_w")) meter_ = power_meter_of(device);
  if (problem.cold_cache) eviction_.emplace(session.queue(), device.info);
  if (std::optional<ClockSensor> sensor = clock_sensor_of(device)) {
    clock_.emplace(std::move(*sensor), device.info.limit("max_clock_frequency"), time_);
  }
  if (!has_metrics() && !eviction_) return;
  session.listen_to_launches(
      [this](const cl::Kernel& kernel, bool starts_run) { before_launch(kernel, starts_run); });
}

void Instruments::before_launch(const cl::Kernel& kernel, bool starts_run) {
  if (starts_run) kernels_.clear();
  if (std::ranges::count(kernels_, kernel) == 0) kernels_.push_back(kernel);
  const bool may_be_timed = !link_.notice().in_reference && !link_.notice().check_sizes;
  if (eviction_ && starts_run && may_be_timed) eviction_->evict();
}

Measurement Instruments::steady_run(const std::function<Measurement()>& run) {
  return clock_ ? clock_->sample(run) : run();
}

void Instruments::measure(Workload& workload, const Measurement& run, Scope& known) {
  const auto is_due = [&](const std::string& metric) {
    return wants(metric) && (!known.contains(metric) || minimised_.contains(metric));
  };
  const bool needs_kernels =
      wants("local_mem_bytes") || wants("private_mem_bytes") || wants("compile_ms");
  if (needs_kernels && kernels_.empty()) {
    give_up("a library launches this problem's kernels, so their memory and build are not known");
  }
  std::size_t local_bytes = 0;
  for (const LaunchTime& launch : run.launches) {
    local_bytes = std::max(local_bytes, launch.local_bytes);
  }
  if (wants("local_mem_bytes")) known["local_mem_bytes"] = local_bytes;
  if (wants("private_mem_bytes")) {
    cl_ulong bytes = 0;
    for (const cl::Kernel& kernel : kernels_) {
      bytes = std::max(bytes, kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device_));
    }
    known["private_mem_bytes"] = bytes;
  }
  if (is_due("compile_ms")) known["compile_ms"] = compile_ms();
  if (is_due("power_w")) known["power_w"] = power_w(workload);
}

double Instruments::compile_ms() {
  link_.enter(Stage::build);
  std::set<cl_program> built;
  double total_ms = 0;
  for (const cl::Kernel& kernel : kernels_) {
    const cl::Program program = kernel.getInfo<CL_KERNEL_PROGRAM>();
    if (built.insert(program()).second) total_ms += ocltune::compile_ms(program, device_);
  }
  return total_ms;
}

double Instruments::power_w(Workload& workload) {
  double watts = 0;
  try {
    watts = mean_power_w(*meter_, [&](std::size_t count) {
      link_.enter(Stage::run);
      workload.run_repeatedly(count);
    });
  } catch (const Error& error) {
    give_up(error.what());
  }
  // The caller may still compare the outputs.
  link_.enter(Stage::run);
  workload.run();
  return watts;
}

void Instruments::give_up(const std::string& reason) {
  link_.set_in_reference(true);
  throw Error(reason);
}

Scope with_time(Scope metrics, double time_ms) {
  if (metrics.empty()) return metrics;
  metrics["time_ms"] = time_ms;
  if (const auto power = metrics.find("power_w"); power != metrics.end()) {
    metrics["energy_j"] = power->second.number() * time_ms / 1000;
  }
  return metrics;
}

}  // namespace ocltune
