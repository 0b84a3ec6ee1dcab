#include <vector>

#include "ocltune/layer/handle_table.hpp"
#include "ocltune/layer/hooks.hpp"

namespace ocltune::layer {
namespace {

using Table = cl_icd_dispatch;

Mode* mode = nullptr;
/// The properties that the program asked for.
HandleTable<const cl_command_queue_properties> queues;

cl_command_queue track(cl_command_queue queue, cl_command_queue_properties asked) {
  if (queue == nullptr) return queue;
  ignoring_errors([&] { queues.put(queue, std::make_shared<cl_command_queue_properties>(asked)); });
  return queue;
}

cl_command_queue create_queue(cl_context context, cl_device_id device,
                              cl_command_queue_properties asked, cl_int* error) {
  return track(
      driver.clCreateCommandQueue(context, device, asked | CL_QUEUE_PROFILING_ENABLE, error),
      asked);
}

cl_command_queue create_queue_with_list(cl_context context, cl_device_id device,
                                        const cl_queue_properties* list, cl_int* error) {
  std::vector<cl_queue_properties> changed;
  cl_command_queue_properties asked = 0;
  for (; list != nullptr && list[0] != 0; list += 2) {
    if (list[0] == CL_QUEUE_PROPERTIES) {
      asked = list[1];
    } else {
      changed.insert(changed.end(), list, list + 2);
    }
  }
  changed.insert(changed.end(), {CL_QUEUE_PROPERTIES, asked | CL_QUEUE_PROFILING_ENABLE, 0});
  return track(driver.clCreateCommandQueueWithProperties(context, device, changed.data(), error),
               asked);
}

cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info what, std::size_t size,
                      void* value, std::size_t* needed) {
  const cl_int result = driver.clGetCommandQueueInfo(queue, what, size, value, needed);
  if (result != CL_SUCCESS || what != CL_QUEUE_PROPERTIES || value == nullptr) return result;
  if (const auto asked = queues.find(queue)) {
    *static_cast<cl_command_queue_properties*>(value) = *asked;
  }
  return result;
}

/// A program may choose another clock where this fails.
cl_int get_profiling_info(cl_event event, cl_profiling_info what, std::size_t size, void* value,
                          std::size_t* needed) {
  const auto asked =
      queues.find(ask<cl_command_queue>(driver.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE));
  if (asked && (*asked & CL_QUEUE_PROFILING_ENABLE) == 0) return CL_PROFILING_INFO_NOT_AVAILABLE;
  return driver.clGetEventProfilingInfo(event, what, size, value, needed);
}

template <auto entry, typename Result, typename... Arguments>
Result may_wait(Arguments... arguments) {
  const Result result = (driver.*entry)(arguments...);
  ignoring_errors([] { mode->note_wait(); });
  return result;
}

template <auto... entries>
void hook_waits(Table& table) {
  ((table.*entries = may_wait<entries>), ...);
}

}  // namespace

void follow_queues(Table& table, Mode& chosen) {
  mode = &chosen;
  table.clCreateCommandQueue = create_queue;
  table.clCreateCommandQueueWithProperties = create_queue_with_list;
  table.clGetCommandQueueInfo = get_queue_info;
  table.clGetEventProfilingInfo = get_profiling_info;
  hook_waits<&Table::clFinish, &Table::clWaitForEvents, &Table::clEnqueueReadBuffer,
             &Table::clEnqueueReadImage, &Table::clEnqueueMapBuffer, &Table::clEnqueueMapImage,
             &Table::clReleaseCommandQueue>(table);
}

}  // namespace ocltune::layer
