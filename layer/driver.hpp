#pragma once

#include <CL/cl_icd.h>

#include <cstddef>
#include <string>

#include "ocltune/runtime/opencl_calls.hpp"

namespace ocltune::layer {

/// The functions below this layer: the next layer's, or the driver's.
inline cl_icd_dispatch driver{};

/// Zero where the driver does not answer.
template <typename Result, typename Query, typename Handle>
Result ask(Query query, Handle handle, cl_uint what) {
  Result result{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer.
  query(handle, what, sizeof result, &result, nullptr);
  return result;
}

template <typename Query, typename Handle>
std::string ask_text(Query query, Handle handle, cl_uint what) {
  std::size_t size = 0;
  if (query(handle, what, 0, nullptr, &size) != CL_SUCCESS) return "";
  std::string text(size, '\0');
  query(handle, what, size, text.data(), nullptr);
  text.erase(text.find_last_not_of('\0') + 1);
  return text;
}

/// No failure of ours may reach the program.
template <typename Action>
void ignoring_errors(Action&& action) noexcept {
  try {
    action();
  } catch (...) {
  }
}

/// The arguments of clEnqueueNDRangeKernel.
struct Enqueue {
  cl_command_queue queue;
  cl_kernel kernel;
  cl_uint dimensions;
  const std::size_t* offset;
  const std::size_t* global;
  const std::size_t* local;
  cl_uint wait_count;
  const cl_event* wait_list;
  cl_event* event;
  /// It came as clEnqueueTask, whose event is of another type.
  bool is_task = false;

  cl_int send() const {
    if (is_task) return driver.clEnqueueTask(queue, kernel, wait_count, wait_list, event);
    return driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                         wait_count, wait_list, event);
  }
  cl_device_id device() const {
    return ask<cl_device_id>(driver.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  }
};

}  // namespace ocltune::layer
