#include "ocltune/layer/snapshot.hpp"

#include <algorithm>

namespace ocltune::layer {
namespace {

using Extent = std::array<std::size_t, 3>;

Extent extent_of(const Resource& image) {
  const std::size_t type = image.form.details[0];
  const auto& [width, height, depth, layers] = image.extents;
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) return {width, layers, 1};
  if (type == CL_MEM_OBJECT_IMAGE2D_ARRAY) return {width, height, layers};
  if (type == CL_MEM_OBJECT_IMAGE3D) return {width, height, depth};
  return {width, type == CL_MEM_OBJECT_IMAGE2D ? height : 1, 1};
}

}  // namespace

std::size_t content_bytes(const KernelArgument& argument) {
  if (argument.resource.form.kind != ArgumentForm::Kind::image) return argument.resource.bytes;
  const auto [width, height, depth] = extent_of(argument.resource);
  return width * height * depth *
         ask<std::size_t>(driver.clGetImageInfo, argument.memory(), CL_IMAGE_ELEMENT_SIZE);
}

cl_int status_of(cl_event event) {
  cl_int status = CL_INVALID_EVENT;
  driver.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return status;
}

void Snapshot::take(cl_command_queue queue, const Kernel& kernel,
                    std::span<const cl_event> wait_list) {
  const Layout& layout = kernel.layout();
  regions_.resize(layout.size());
  events_.reserve(2 * layout.size());
  for (std::size_t index = 0; index < layout.size(); ++index) {
    if (!layout[index].is_memory()) continue;
    std::string& region = regions_[layout[index].region];
    region.resize(
        std::max(region.size(), layout[index].offset + content_bytes(kernel.arguments()[index])));
  }
  for (std::size_t index = 0; index < layout.size(); ++index) {
    if (!layout[index].is_memory()) continue;
    read(queue, kernel.arguments()[index],
         regions_[layout[index].region].data() + layout[index].offset, wait_list);
  }
}

template <typename Command>
void Snapshot::enqueue(std::span<const cl_event> wait_list, Command command) {
  cl_event event = nullptr;
  const cl_event* first = wait_list.empty() ? nullptr : wait_list.data();
  if (command(static_cast<cl_uint>(wait_list.size()), first, &event) == CL_SUCCESS) {
    events_.emplace_back(event);
  } else {
    was_refused_ = true;
  }
}

void Snapshot::read(cl_command_queue queue, const KernelArgument& argument, char* to,
                    std::span<const cl_event> wait_list) {
  const bool is_image = argument.resource.form.kind == ArgumentForm::Kind::image;
  const Extent origin{};
  const Extent extent = extent_of(argument.resource);
  const std::size_t bytes = content_bytes(argument);
  cl_mem memory = argument.memory();
  const auto flags = ask<cl_mem_flags>(driver.clGetMemObjectInfo, memory, CL_MEM_FLAGS);
  if ((flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0) {
    return enqueue(wait_list, [&](auto... events) {
      return is_image
                 ? driver.clEnqueueReadImage(queue, memory, CL_FALSE, origin.data(), extent.data(),
                                             0, 0, to, events...)
                 : driver.clEnqueueReadBuffer(queue, memory, CL_FALSE, 0, bytes, to, events...);
    });
  }
  const Owned<cl_mem> copy(
      driver.clCreateBuffer(ask<cl_context>(driver.clGetMemObjectInfo, memory, CL_MEM_CONTEXT),
                            CL_MEM_READ_WRITE, bytes, nullptr, nullptr));
  enqueue(wait_list, [&](auto... events) {
    return is_image ? driver.clEnqueueCopyImageToBuffer(queue, memory, copy.get(), origin.data(),
                                                        extent.data(), 0, events...)
                    : driver.clEnqueueCopyBuffer(queue, memory, copy.get(), 0, 0, bytes, events...);
  });
  if (was_refused_) return;
  cl_event copied = events_.back().get();
  enqueue({&copied, 1}, [&](auto... events) {
    return driver.clEnqueueReadBuffer(queue, copy.get(), CL_FALSE, 0, bytes, to, events...);
  });
}

bool Snapshot::has_ended() const {
  return std::ranges::all_of(
      events_, [](const Owned<cl_event>& event) { return status_of(event.get()) <= CL_COMPLETE; });
}

bool Snapshot::has_succeeded() const {
  return !was_refused_ && std::ranges::all_of(events_, [](const Owned<cl_event>& event) {
    return status_of(event.get()) == CL_COMPLETE;
  });
}

std::vector<cl_event> Snapshot::events() const {
  std::vector<cl_event> handles(events_.size());
  std::ranges::transform(events_, handles.begin(), [](const auto& event) { return event.get(); });
  return handles;
}

}  // namespace ocltune::layer
