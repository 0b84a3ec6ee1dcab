#include "ocltune/runtime/plan_runner.hpp"

#include <array>
#include <bit>

#include <cstring>

namespace ocltune {
namespace {

/// Null for an empty part, as OpenCL has no empty buffers.
Owned<cl_mem> create_sub_buffer(const BufferView& whole, const BoundArgument& part) {
  const std::size_t width = whole.type.bytes();
  const std::size_t elements = whole.bytes / width;
  if (part.offset > elements || part.count.value_or(0) > elements - part.offset) {
    throw Error("the sub-buffer at element " + std::to_string(part.offset) + " ends beyond the " +
                std::to_string(elements) + " elements of '" + part.declared.name + "'");
  }
  cl_buffer_region region{part.offset * width, part.count.value_or(elements - part.offset) * width};
  if (region.size == 0) return nullptr;
  // OpenCL makes no sub-buffer of a sub-buffer.
  cl_mem parent = memory_info<cl_mem>(whole.memory, CL_MEM_ASSOCIATED_MEMOBJECT);
  region.origin += memory_info<std::size_t>(whole.memory, CL_MEM_OFFSET);
  try {
    return create_object("clCreateSubBuffer", clCreateSubBuffer,
                         parent != nullptr ? parent : whole.memory, 0, CL_BUFFER_CREATE_TYPE_REGION,
                         &region);
  } catch (const OpenClError& error) {
    if (error.code() != CL_MISALIGNED_SUB_BUFFER_OFFSET) throw;
    throw Error("a sub-buffer of '" + part.declared.name + "' starts at byte " +
                std::to_string(part.offset * width) +
                ", which is no multiple of the device's alignment (CL_DEVICE_MEM_BASE_ADDR_ALIGN)");
  }
}

}  // namespace

std::string run_options(const Plan& plan, const Step& launch, const Scope& scope) {
  return build_options(plan, launch, scope) + " -cl-kernel-arg-info";
}

BufferNames PlanRunner::run(std::span<const Step> steps, Scope& scope) {
  const auto is_set = [&](const std::string& flag) {
    const BufferView buffer = target_.buffer(flag);
    return read(buffer, 0, buffer.bytes).find_first_not_of('\0') != std::string::npos;
  };
  return walk_steps(
      steps, scope,
      {.launch = [&](const Launch& bound) { launch(bound); },
       .clear = [&](const std::string& flag) { clear(flag); },
       .is_set = is_set,
       .read = [&](const std::string& name, std::size_t at) { return read_number(name, at); }});
}

void PlanRunner::launch(const Launch& launch) {
  cl_kernel kernel = target_.kernel(launch.step);
  std::vector<Owned<cl_mem>> sub_buffers;
  for (cl_uint index = 0; index < launch.args.size(); ++index) {
    try {
      set_argument(kernel, index, launch.args[index], sub_buffers);
    } catch (const Error& error) {
      throw ArgumentRefused("kernel '" + launch.step.kernel + "': args[" + std::to_string(index) +
                            "]: " + error.what());
    }
  }
  target_.enqueue(kernel, launch);
}

void PlanRunner::set_argument(cl_kernel kernel, cl_uint index, const BoundArgument& argument,
                              std::vector<Owned<cl_mem>>& sub_buffers) {
  const auto set = [&](std::size_t size, const void* value) {
    const cl_int code = clSetKernelArg(kernel, index, size, value);
    if (code == CL_SUCCESS) return;
    throw Error("it is not of the kind or size that the kernel takes (" +
                describe_call("clSetKernelArg", code) + ")");
  };
  const Argument& declared = argument.declared;
  cl_mem memory = nullptr;
  switch (declared.kind) {
    case Argument::Kind::value:
      return set(argument.value.size(), argument.value.data());
    case Argument::Kind::local:
      return set(argument.local_bytes, nullptr);
    case Argument::Kind::bytes: {
      const std::string& bytes = argument_bytes(plan_, declared);
      return set(bytes.size(), bytes.data());
    }
    case Argument::Kind::sampler: {
      cl_sampler handle = sampler(declared);
      return set(sizeof(cl_sampler), &handle);
    }
    case Argument::Kind::buffer: {
      const BufferView whole = target_.buffer(argument.buffer);
      memory = declared.is_sub_buffer()
                   ? sub_buffers.emplace_back(create_sub_buffer(whole, argument)).get()
                   : whole.memory;
      break;
    }
    case Argument::Kind::null:
      break;
  }
  set(sizeof(cl_mem), &memory);
}

cl_sampler PlanRunner::sampler(const Argument& argument) {
  Owned<cl_sampler>& made = samplers_[&argument];
  if (!made) {
    const Sampler& wanted = argument.sampler;
    made = create_object("clCreateSampler", clCreateSampler, context_,
                         static_cast<cl_bool>(wanted.normalized),
                         CL_ADDRESS_NONE + static_cast<cl_uint>(wanted.addressing),
                         wanted.is_linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST);
  }
  return made.get();
}

void PlanRunner::clear(const std::string& flag) {
  const BufferView buffer = target_.buffer(flag);
  if (buffer.bytes == 0) return;
  // Oclgrind takes a buffer for uninitialised unless one store covers it whole.
  constexpr std::array<char, 128> zeros{};
  const bool is_one_store = std::has_single_bit(buffer.bytes) && buffer.bytes <= zeros.size();
  check_call(
      "clEnqueueFillBuffer",
      clEnqueueFillBuffer(target_.queue(), buffer.memory, zeros.data(),
                          is_one_store ? buffer.bytes : 1, 0, buffer.bytes, 0, nullptr, nullptr));
}

std::string PlanRunner::read(const BufferView& buffer, std::size_t offset, std::size_t bytes) {
  std::string data(bytes, '\0');
  if (bytes == 0) return data;
  check_call("clEnqueueReadBuffer",
             clEnqueueReadBuffer(target_.queue(), buffer.memory, CL_TRUE, offset, bytes,
                                 data.data(), 0, nullptr, nullptr));
  return data;
}

Value PlanRunner::read_number(const std::string& name, std::size_t index) {
  const BufferView buffer = target_.buffer(name);
  const Scalar scalar = buffer.type.scalar;
  const std::size_t width = size_of(scalar);
  if (index >= buffer.bytes / width) {
    throw Error("cannot read the number at index " + std::to_string(index) + " of '" + name +
                "', which holds " + std::to_string(buffer.bytes / width));
  }
  const std::string bytes = read(buffer, index * width, width);
  const double number = load_number(scalar, bytes.data());
  if (is_real(scalar)) return number;
  if (width < 8) return static_cast<std::int64_t>(number);
  // A double would round a large integer.
  std::int64_t whole = 0;
  std::memcpy(&whole, bytes.data(), sizeof whole);
  return is_unsigned(scalar) && whole < 0 ? Value(number) : Value(whole);
}

}  // namespace ocltune
