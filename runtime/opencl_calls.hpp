#pragma once

#include <CL/cl.h>

#include <memory>
#include <string>
#include <type_traits>

#include "ocltune/space/error.hpp"

// The run-time library uses OpenCL's C interface, as an application may configure the C++ bindings
// in a way of its own.

namespace ocltune {

/// "clEnqueueNDRangeKernel: CL_INVALID_WORK_GROUP_SIZE"
std::string describe_call(const char* call, cl_int code);

class OpenClError : public Error {
 public:
  /// `call` is a string literal.
  OpenClError(const char* call, cl_int code)
      : Error(describe_call(call, code)), call_(call), code_(code) {}
  const char* call() const { return call_; }
  cl_int code() const { return code_; }

 private:
  const char* call_;
  cl_int code_;
};

inline void check_call(const char* call, cl_int code) {
  if (code != CL_SUCCESS) throw OpenClError(call, code);
}

struct ReleaseHandle {
  void operator()(cl_command_queue queue) const { clReleaseCommandQueue(queue); }
  void operator()(cl_event event) const { clReleaseEvent(event); }
  void operator()(cl_kernel kernel) const { clReleaseKernel(kernel); }
  void operator()(cl_mem memory) const { clReleaseMemObject(memory); }
  void operator()(cl_program program) const { clReleaseProgram(program); }
  void operator()(cl_sampler sampler) const { clReleaseSampler(sampler); }
};

template <typename Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, ReleaseHandle>;

inline Owned<cl_command_queue> retained(cl_command_queue queue) {
  check_call("clRetainCommandQueue", clRetainCommandQueue(queue));
  return Owned<cl_command_queue>(queue);
}

/// Calls a clCreate function, whose last parameter takes the error code.
template <typename Create, typename... Arguments>
auto create_object(const char* call, Create create, Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  const auto handle = create(arguments..., &code);
  check_call(call, code);
  return Owned<std::remove_const_t<decltype(handle)>>(handle);
}

/// Calls a clGet…Info function for an answer of fixed size.
template <typename Answer, typename Query, typename... Arguments>
Answer query_info(const char* call, Query query, Arguments... arguments) {
  Answer answer{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer.
  check_call(call, query(arguments..., sizeof answer, &answer, nullptr));
  return answer;
}

template <typename Answer>
Answer memory_info(cl_mem memory, cl_mem_info name) {
  return query_info<Answer>("clGetMemObjectInfo", clGetMemObjectInfo, memory, name);
}

template <typename Answer>
Answer queue_info(cl_command_queue queue, cl_command_queue_info name) {
  return query_info<Answer>("clGetCommandQueueInfo", clGetCommandQueueInfo, queue, name);
}

}  // namespace ocltune
