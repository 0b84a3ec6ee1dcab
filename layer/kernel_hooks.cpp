#include <algorithm>
#include <cstring>
#include <span>

#include "ocltune/layer/handle_table.hpp"
#include "ocltune/layer/hooks.hpp"

namespace ocltune::layer {
namespace {

using Table = cl_icd_dispatch;

HandleTable<Kernel> kernels;
HandleTable<const Resource> resources;

template <auto entry, typename Handle, typename... Arguments>
Handle create_resource(Arguments... arguments) {
  const Handle made = (driver.*entry)(arguments...);
  return track(resources, made,
               [&] { return std::make_shared<const Resource>(describe_resource(made)); });
}

cl_kernel track_kernel(cl_program program, cl_kernel kernel) {
  return track(kernels, kernel, [&]() -> std::shared_ptr<Kernel> {
    const std::shared_ptr<LaunchHandler> handler =
        handler_of(program, ask_text(driver.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME));
    if (!handler) return nullptr;
    return std::make_shared<Kernel>(
        handler, ask<cl_uint>(driver.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS));
  });
}

cl_kernel create_kernel(cl_program program, const char* name, cl_int* error) {
  return track_kernel(program, driver.clCreateKernel(program, name, error));
}

cl_int create_kernels(cl_program program, cl_uint room, cl_kernel* made, cl_uint* count) {
  cl_uint own_count = 0;
  if (count == nullptr && made != nullptr) count = &own_count;
  const cl_int result = driver.clCreateKernelsInProgram(program, room, made, count);
  if (result != CL_SUCCESS || made == nullptr) return result;
  for (cl_kernel kernel : std::span(made, std::min(room, *count))) track_kernel(program, kernel);
  return result;
}

cl_kernel clone_kernel(cl_kernel original, cl_int* error) {
  return track(kernels, driver.clCloneKernel(original, error), [&] {
    const std::shared_ptr<Kernel> kernel = kernels.find(original);
    return kernel ? std::make_shared<Kernel>(*kernel) : nullptr;
  });
}

/// Where the driver has accepted a change to a kernel that is followed, makes it to ours too.
template <typename Change>
cl_int note_change(cl_int result, cl_kernel handle, Change change) {
  if (result != CL_SUCCESS) return result;
  if (const std::shared_ptr<Kernel> kernel = kernels.find(handle)) {
    ignoring_errors([&] { change(*kernel); });
  }
  return result;
}

cl_int set_argument(cl_kernel handle, cl_uint index, std::size_t size, const void* value) {
  return note_change(
      driver.clSetKernelArg(handle, index, size, value), handle, [&](Kernel& kernel) {
        // Asking the driver for an argument's kind would need another option in the program's
        // build.
        const void* resource = nullptr;
        if (size == sizeof resource && value != nullptr) std::memcpy(&resource, value, size);
        kernel.set_argument(index, size, value,
                            resource != nullptr ? resources.find(resource).get() : nullptr);
      });
}

cl_int set_svm_argument(cl_kernel handle, cl_uint index, const void* pointer) {
  return note_change(driver.clSetKernelArgSVMPointer(handle, index, pointer), handle,
                     [&](Kernel& kernel) { kernel.set_shared_virtual_memory(index); });
}

cl_int set_exec_info(cl_kernel handle, cl_kernel_exec_info what, std::size_t size,
                     const void* value) {
  return note_change(driver.clSetKernelExecInfo(handle, what, size, value), handle,
                     [](Kernel& kernel) { kernel.note_hidden_memory(); });
}

cl_int enqueue(const Enqueue& call) {
  const std::shared_ptr<Kernel> kernel = kernels.find(call.kernel);
  return kernel ? kernel->enqueue(call) : call.send();
}

template <auto... entries>
void hook_resource_creators(Table& table) {
  ((table.*entries = create_resource<entries>), ...);
}

}  // namespace

void follow_kernels(Table& table) {
  hook_resource_creators<&Table::clCreateBuffer, &Table::clCreateBufferWithProperties,
                         &Table::clCreateSubBuffer, &Table::clCreateImage, &Table::clCreateImage2D,
                         &Table::clCreateImage3D, &Table::clCreateImageWithProperties,
                         &Table::clCreateFromGLBuffer, &Table::clCreateFromGLTexture,
                         &Table::clCreatePipe, &Table::clCreateSampler,
                         &Table::clCreateSamplerWithProperties>(table);
  table.clRetainMemObject = retain<resources, &Table::clRetainMemObject>;
  table.clReleaseMemObject = release<resources, &Table::clReleaseMemObject>;
  table.clRetainSampler = retain<resources, &Table::clRetainSampler>;
  table.clReleaseSampler = release<resources, &Table::clReleaseSampler>;

  table.clCreateKernel = create_kernel;
  table.clCreateKernelsInProgram = create_kernels;
  table.clCloneKernel = clone_kernel;
  table.clSetKernelArg = set_argument;
  table.clSetKernelArgSVMPointer = set_svm_argument;
  table.clSetKernelExecInfo = set_exec_info;
  table.clRetainKernel = retain<kernels, &Table::clRetainKernel>;
  table.clReleaseKernel = release<kernels, &Table::clReleaseKernel>;

  table.clEnqueueNDRangeKernel = [](auto... arguments) { return enqueue({arguments...}); };
  table.clEnqueueTask = [](cl_command_queue queue, cl_kernel kernel, cl_uint wait_count,
                           const cl_event* wait_list, cl_event* event) {
    const std::size_t one = 1;
    return enqueue({queue, kernel, 1, nullptr, &one, &one, wait_count, wait_list, event, true});
  };
}

}  // namespace ocltune::layer
