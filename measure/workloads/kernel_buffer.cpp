#include "ocltune/measure/workloads/kernel_buffer.hpp"

#include <algorithm>

#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

DeviceMemory create_image(Session& session, const BufferSpec& spec, const Region& region) {
  const DeviceInfo& device = session.info();
  if (device.limit("image_support") == 0) throw Error(device.name + " does not support images");
  try {
    return create_memory(session.context()(), spec, region);
  } catch (const OpenClError& error) {
    const std::string& order = spec.pixels.channel_order;
    throw Error(device.name + " does not support an image of " + spec.type.name() +
                (order.empty() ? "" : " in the order " + order) + " at this size (" + error.what() +
                ")");
  }
}

}  // namespace

KernelBuffer::KernelBuffer(Session& session, const BufferSpec& spec, const Scope& scope,
                           std::uint64_t seed)
    : spec_(spec),
      queue_(session.queue()),
      region_(region_of(spec, scope)),
      extent_(extent_of(spec, scope)),
      storage_(session, spec.name, spec.type.scalar, bytes_of(spec, region_), seed) {
  if (spec.image.empty()) return;
  image_memory_ = create_image(session, spec, region_);
  image_ = cl::Image2D(image_memory_.memory.get(), true);
}

std::vector<std::size_t> KernelBuffer::extent_of(const BufferSpec& spec, const Scope& scope) {
  const Region region = region_of(spec, scope);
  const auto axes = std::max<std::ptrdiff_t>(std::ssize(spec.image) + (spec.layers ? 1 : 0), 1);
  return {region.rend() - axes, region.rend()};
}

const cl::Memory& KernelBuffer::argument() const {
  if (image_) return *image_;
  return storage_.memory();
}

void KernelBuffer::set_initial(std::optional<Bytes> data) {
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

std::string_view KernelBuffer::read() {
  copy_from_image();
  return storage_.read();
}

std::string KernelBuffer::copy() {
  copy_from_image();
  std::string content;
  storage_.read_in_place([&](std::string_view now) { content = now; });
  return content;
}

bool KernelBuffer::holds(std::string_view data) {
  copy_from_image();
  return data.size() == bytes() && storage_.holds(data);
}

void KernelBuffer::check_unchanged() {
  copy_from_image();
  if (initial_) storage_.check_unchanged(*initial_);
}

// Both ways go through the host, as PoCL crashes on a copy between an image and a sub-buffer.
void KernelBuffer::copy_to_image() {
  if (!image_) return;
  queue_.enqueueWriteImage(*image_, CL_TRUE, {0, 0, 0}, region_, 0, 0, storage_.read().data());
}

void KernelBuffer::copy_from_image() {
  if (!image_) return;
  std::string pixels(bytes(), '\0');
  queue_.enqueueReadImage(*image_, CL_TRUE, {0, 0, 0}, region_, 0, 0, pixels.data());
  storage_.write(pixels);
}

}  // namespace ocltune
