#include "ocltune/layer/kernel.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace ocltune::layer {
namespace {

using Kind = ArgumentForm::Kind;

template <typename Result>
Result memory_info(cl_mem memory, cl_mem_info what) {
  return ask<Result>(driver.clGetMemObjectInfo, memory, what);
}

bool overlap(const Resource& left, const Resource& right) {
  return left.root == right.root && left.begin < right.begin + right.bytes &&
         right.begin < left.begin + left.bytes;
}

}  // namespace

Resource describe_resource(cl_mem memory) {
  Resource resource{.form = {.kind = Kind::buffer},
                    .bytes = memory_info<std::size_t>(memory, CL_MEM_SIZE)};
  const auto type = memory_info<cl_mem_object_type>(memory, CL_MEM_TYPE);
  if (type == CL_MEM_OBJECT_PIPE) return {.form = {.kind = Kind::pipe}};
  if (type != CL_MEM_OBJECT_BUFFER) {
    const auto extent = [&](cl_image_info what) {
      return ask<std::size_t>(driver.clGetImageInfo, memory, what);
    };
    const auto format = ask<cl_image_format>(driver.clGetImageInfo, memory, CL_IMAGE_FORMAT);
    resource.form = {.kind = Kind::image,
                     .details = {type, format.image_channel_order, format.image_channel_data_type}};
    resource.extents = {extent(CL_IMAGE_WIDTH), extent(CL_IMAGE_HEIGHT), extent(CL_IMAGE_DEPTH),
                        extent(CL_IMAGE_ARRAY_SIZE)};
  }
  resource.root = memory;
  while (const auto parent = memory_info<cl_mem>(resource.root, CL_MEM_ASSOCIATED_MEMOBJECT)) {
    resource.begin += memory_info<std::size_t>(resource.root, CL_MEM_OFFSET);
    resource.root = parent;
  }
  if ((memory_info<cl_mem_flags>(resource.root, CL_MEM_FLAGS) & CL_MEM_USE_HOST_PTR) != 0) {
    resource.begin += memory_info<std::uintptr_t>(resource.root, CL_MEM_HOST_PTR);
    resource.root = nullptr;
  }
  return resource;
}

Resource describe_resource(cl_sampler sampler) {
  const auto setting = [&](cl_sampler_info what) {
    return ask<cl_uint>(driver.clGetSamplerInfo, sampler, what);
  };
  return {
      .form = {.kind = Kind::sampler,
               .details = {setting(CL_SAMPLER_NORMALIZED_COORDS),
                           setting(CL_SAMPLER_ADDRESSING_MODE), setting(CL_SAMPLER_FILTER_MODE)}}};
}

cl_mem KernelArgument::memory() const {
  cl_mem handle = nullptr;
  std::memcpy(&handle, bytes.data(), sizeof(void*));
  return handle;
}

cl_int KernelArgument::pass_to(cl_kernel kernel, cl_uint index) const {
  if (bytes.empty()) return driver.clSetKernelArg(kernel, index, resource.extents[0], nullptr);
  return driver.clSetKernelArg(kernel, index, bytes.size(), bytes.data());
}

Kernel::Kernel(std::shared_ptr<LaunchHandler> handler, std::size_t argument_count)
    : handler_(std::move(handler)), arguments_(argument_count), layout_(argument_count) {}

Kernel::Kernel(const Kernel& other)
    : handler_(other.handler_),
      arguments_(other.arguments_),
      layout_(other.arguments_.size()),
      has_hidden_memory_(other.has_hidden_memory_) {}

void Kernel::set_argument(cl_uint index, std::size_t size, const void* value,
                          const Resource* resource) {
  KernelArgument& argument = arguments_.at(index);
  const ArgumentForm earlier = std::exchange(argument.resource.form, {});
  const bool was_current = std::exchange(layout_is_current_, false);
  const auto* bytes = static_cast<const unsigned char*>(value);
  argument.bytes.assign(bytes, value != nullptr ? bytes + size : bytes);
  if (resource != nullptr) {
    argument.resource = *resource;
    return;
  }
  argument.resource = value != nullptr ? Resource{.form = {.kind = Kind::value, .bytes = size}}
                                       : Resource{.form = {.kind = Kind::empty}, .extents = {size}};
  layout_is_current_ = was_current && argument.resource.form == earlier;
}

void Kernel::set_shared_virtual_memory(cl_uint index) {
  arguments_.at(index) = {.resource = {.form = {.kind = Kind::shared_virtual_memory}}};
  layout_is_current_ = false;
}

void Kernel::update_layout() {
  const std::size_t count = arguments_.size();
  bool has_overlap = false;
  for (std::size_t index = 0; index < count; ++index) {
    ArgumentForm& form = layout_[index] = arguments_[index].resource.form;
    if (!form.is_memory()) continue;
    form.region = index;
    for (std::size_t other = 0; other < index; ++other) {
      if (!overlap(arguments_[index].resource, arguments_[other].resource)) continue;
      has_overlap = true;
      const auto [kept, merged] = std::minmax({form.region, layout_[other].region});
      for (std::size_t member = 0; member <= index; ++member) {
        if (layout_[member].region == merged) layout_[member].region = kept;
      }
    }
  }
  for (std::size_t index = 0; has_overlap && index < count; ++index) {
    for (std::size_t other = 0; layout_[index].is_memory() && other < count; ++other) {
      const std::uintptr_t begin = arguments_[index].resource.begin;
      const std::uintptr_t other_begin = arguments_[other].resource.begin;
      if (layout_[other].is_memory() && layout_[other].region == layout_[index].region &&
          other_begin < begin) {
        layout_[index].offset = std::max<std::size_t>(layout_[index].offset, begin - other_begin);
      }
    }
  }
}

cl_int Kernel::enqueue(const Enqueue& call) noexcept {
  if (call.global == nullptr || call.dimensions == 0 || call.dimensions > 3) return call.send();
  {
    const std::lock_guard lock(layout_mutex_);
    if (!std::exchange(layout_is_current_, true)) update_layout();
  }
  return handler_->enqueue(*this, call);
}

}  // namespace ocltune::layer
