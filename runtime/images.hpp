#pragma once

#include <array>
#include <optional>
#include <string>

#include "ocltune/runtime/opencl_calls.hpp"
#include "ocltune/runtime/plan_buffer.hpp"

namespace ocltune {

/// Throws Error if OpenCL has no such format.
cl_image_format image_format(ElementType type, const PixelFormat& pixels);

struct ImageSpec {
  ElementType type;
  PixelFormat pixels;
};

/// The reverse of image_format(); nothing for a format that a problem file cannot state.
std::optional<ImageSpec> image_spec_for(const cl_image_format& format);

cl_mem_object_type memory_type(const PlanBuffer& buffer);
/// "image2d_array_t" and so on.
std::string image_type_name(const PlanBuffer& buffer);

/// A buffer's count, or an image's width, height, depth and layers, as far as it has them. The rest
/// is 1. OpenCL takes this as the region of a whole image.
using Region = std::array<std::size_t, 3>;
Region region_of(const PlanBuffer& buffer, const Scope& scope);
/// Saturates in place of overflowing.
std::size_t bytes_of(const PlanBuffer& buffer, const Region& region);

struct DeviceMemory {
  /// What an image1d_buffer_t lies in.
  Owned<cl_mem> backing;
  Owned<cl_mem> memory;
};

/// A buffer or an image that kernels may read and write. Throws OpenClError.
DeviceMemory create_memory(cl_context context, const PlanBuffer& buffer, const Region& region);

}  // namespace ocltune
