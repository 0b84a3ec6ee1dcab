#include "ocltune/measure/worker/worker.hpp"

#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>

#include "ocltune/base/version.hpp"
#include "ocltune/device/location.hpp"
#include "ocltune/device/session.hpp"
#include "ocltune/device/thread_pinning.hpp"
#include "ocltune/measure/worker/instruments.hpp"
#include "ocltune/measure/worker/oclgrind_check.hpp"
#include "ocltune/measure/worker/relay.hpp"
#include "ocltune/measure/worker/shape_handlers.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

std::atomic<bool> entry_point_called = false;
std::atomic<bool> started_as_worker = false;
std::vector<WorkloadType> own_workloads;

const WorkloadType& find_workload(const std::string& name) {
  if (const WorkloadType* type = registered_workload(name)) return *type;
  throw Error("the workload '" + name + "' was not passed to serve_if_worker()");
}

/// It opens no device itself, as each simulation needs a process with settings of its own.
[[noreturn]] void serve_under_oclgrind(CoordinatorLink& link, const Setup& setup) {
  link.send(Hello{std::string(version()), describe_host()});
  while (true) {
    const Request request = std::get<Request>(link.receive());
    link.send(check_with_oclgrind(setup, find_workload(setup.problem.workload), request));
  }
}

[[noreturn]] void serve() {
  // Crashes are routine here.
  const rlimit no_core_files{0, 0};
  setrlimit(RLIMIT_CORE, &no_core_files);
  // Otherwise each compile gives its memory back, and the next one faults it in again.
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_TOP_PAD, 16 << 20);
  mallopt(M_MMAP_THRESHOLD, 4 << 20);

  pin_cpu_driver_threads();

  CoordinatorLink link;
  Setup setup = std::get<Setup>(link.receive());
  setup.problem.functions.call = [&link](const FunctionCall& call) {
    link.send(call);
    return std::get<FunctionResult>(link.receive());
  };
  const Start start = std::get<Start>(link.receive());
  if (setup.device_properties) serve_under_oclgrind(link, setup);
  Hello hello{std::string(version()), describe_host()};
  std::optional<Session> session;
  std::optional<Instruments> instruments;
  std::optional<ShapeHandlers> handlers;
  try {
    if (setup.problem.traits.uses_device) {
      const std::vector<Device> devices = start.device_turn
                                              ? select_devices(setup.device)
                                              : std::vector{select_device(setup.device)};
      const Device& device = devices[start.device_turn.value_or(0) % devices.size()];
      hello.devices_selected = devices.size();
      hello.device_index = device.index;
      hello.card = card_identity(device);
      hello.drives_display = drives_display(device);
      session.emplace(device, [&](Stage stage) { link.enter(stage); });
      instruments.emplace(setup.problem, device, *session, link);
      hello.device = describe_for(setup.problem, device);
    }
    link.use_device(hello.device);
    handlers.emplace(setup, hello.device, find_workload(setup.problem.workload),
                     session ? &*session : nullptr, instruments ? &*instruments : nullptr, link);
  } catch (const cl::Error& error) {
    hello.error = "the device cannot be opened: " + describe(error);
  } catch (const Error& error) {
    hello.error = error.what();
  }
  link.send(hello);
  while (true) {
    const Request request = std::get<Request>(link.receive());
    link.send(handlers.value().of(request).handle(request));
  }
}

}  // namespace

void serve_workloads(int argc, char** argv, std::vector<WorkloadType> workloads) {
  entry_point_called = true;
  own_workloads = std::move(workloads);
  if (argc == 2 && std::string_view(argv[1]) == relay_flag) serve_as_relay();
  if (argc != 2 || std::string_view(argv[1]) != worker_flag) return;
  started_as_worker = true;
  serve();
}

bool can_serve_as_worker() { return entry_point_called; }

bool is_worker() { return started_as_worker; }

const WorkloadType* registered_workload(const std::string& name) {
  const auto found = std::ranges::find(own_workloads, name, &WorkloadType::name);
  return found == own_workloads.end() ? nullptr : &*found;
}

DeviceInfo describe_for(const Problem& problem, const Device& device) {
  DeviceInfo info = device.info;
  const WorkloadType* type = registered_workload(problem.workload);
  if (type != nullptr && type->device_properties) {
    info.properties.merge(type->device_properties(problem, device));
  }
  return info;
}

}  // namespace ocltune
