#include "ocltune/measure/workloads/kernel_buffer.hpp"

#include <array>
#include <limits>

#include "ocltune/runtime/launches.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

std::size_t bytes_of(const BufferSpec& spec, const std::vector<std::size_t>& extent) {
  std::size_t bytes = spec.type.bytes();
  for (const std::size_t length : extent) {
    if (__builtin_mul_overflow(bytes, length, &bytes)) {
      return std::numeric_limits<std::size_t>::max();
    }
  }
  return bytes;
}

cl::ImageFormat image_format(const BufferSpec& spec) {
  // In the order of Scalar.
  constexpr std::array<cl_channel_type, 10> plain = {CL_SIGNED_INT8,
                                                     CL_UNSIGNED_INT8,
                                                     CL_SIGNED_INT16,
                                                     CL_UNSIGNED_INT16,
                                                     CL_SIGNED_INT32,
                                                     CL_UNSIGNED_INT32,
                                                     0,
                                                     0,
                                                     CL_HALF_FLOAT,
                                                     CL_FLOAT};
  constexpr std::array<cl_channel_type, 4> normalized = {CL_SNORM_INT8, CL_UNORM_INT8,
                                                         CL_SNORM_INT16, CL_UNORM_INT16};
  const auto scalar = static_cast<std::size_t>(spec.type.scalar);
  const cl_channel_order order = spec.type.lanes == 1   ? CL_R
                                 : spec.type.lanes == 2 ? CL_RG
                                                        : CL_RGBA;
  return {order, spec.normalized ? normalized.at(scalar) : plain.at(scalar)};
}

cl::Image2D create_image(Session& session, const BufferSpec& spec,
                         const std::vector<std::size_t>& extent) {
  const DeviceInfo& device = session.info();
  if (device.limit("image_support") == 0) throw Error(device.name + " does not support images");
  try {
    return {session.context(), CL_MEM_READ_WRITE, image_format(spec), extent[1], extent[0]};
  } catch (const cl::Error& error) {
    throw Error(device.name + " does not support an image of " + spec.type.name() +
                " at this size (" + describe(error) + ")");
  }
}

}  // namespace

KernelBuffer::KernelBuffer(Session& session, const BufferSpec& spec, const Scope& scope,
                           std::uint64_t seed)
    : spec_(spec),
      queue_(session.queue()),
      extent_(extent_of(spec, scope)),
      storage_(session, spec.name, spec.type.scalar, bytes_of(spec, extent_), seed) {
  if (!spec.image.empty()) image_ = create_image(session, spec, extent_);
}

std::vector<std::size_t> KernelBuffer::extent_of(const BufferSpec& spec, const Scope& scope) {
  if (spec.image.empty()) return {evaluate_count(spec.count, scope)};
  return {evaluate_count(spec.image[1], scope), evaluate_count(spec.image[0], scope)};
}

const cl::Memory& KernelBuffer::argument() const {
  if (image_) return *image_;
  return storage_.memory();
}

void KernelBuffer::set_initial(std::optional<std::string> data) {
  initial_ = std::move(data);
  reset();
}

void KernelBuffer::reset() {
  if (initial_) {
    storage_.write(*initial_);
  } else {
    storage_.poison();
  }
  copy_to_image();
}

void KernelBuffer::clear() {
  storage_.write(std::string(bytes(), '\0'));
  copy_to_image();
}

std::string_view KernelBuffer::read() {
  copy_from_image();
  return storage_.read();
}

void KernelBuffer::check_unchanged() {
  copy_from_image();
  if (initial_) storage_.check_unchanged(*initial_);
}

// Both ways go through the host, as PoCL crashes on a copy between an image and a sub-buffer.
void KernelBuffer::copy_to_image() {
  if (!image_) return;
  queue_.enqueueWriteImage(*image_, CL_TRUE, {0, 0, 0}, {extent_[1], extent_[0], 1}, 0, 0,
                           storage_.read().data());
}

void KernelBuffer::copy_from_image() {
  if (!image_) return;
  std::string pixels(bytes(), '\0');
  queue_.enqueueReadImage(*image_, CL_TRUE, {0, 0, 0}, {extent_[1], extent_[0], 1}, 0, 0,
                          pixels.data());
  storage_.write(pixels);
}

}  // namespace ocltune
