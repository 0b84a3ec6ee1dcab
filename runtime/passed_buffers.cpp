#include "ocltune/runtime/passed_buffers.hpp"

#include <algorithm>

#include "ocltune/runtime/status_error.hpp"

namespace ocltune {
namespace {

StatusError refusal(std::string_view name, const std::string& fault) {
  return {OCLTUNE_BAD_ARGUMENT, "the buffer " + in_quotes(name) + " " + fault};
}

template <typename Answer>
Answer image_info(cl_mem image, cl_image_info name) {
  return query_info<Answer>("clGetImageInfo", clGetImageInfo, image, name);
}

/// A kernel sees an image's size and format, so only the verified ones will do.
void check_image(const BoundBuffer& wanted, cl_mem image) {
  const PlanBuffer& spec = wanted.spec;
  constexpr std::array<cl_image_info, 3> axes = {CL_IMAGE_WIDTH, CL_IMAGE_HEIGHT, CL_IMAGE_DEPTH};
  constexpr std::array<const char*, 3> words = {"width", "height", "depth"};
  for (std::size_t axis = 0; axis < spec.image.size() + (spec.layers ? 1 : 0); ++axis) {
    const bool is_layers = axis == spec.image.size();
    const auto length =
        image_info<std::size_t>(image, is_layers ? CL_IMAGE_ARRAY_SIZE : axes.at(axis));
    if (length == wanted.region.at(axis)) continue;
    throw refusal(spec.name, std::string("has a ") + (is_layers ? "layer count" : words.at(axis)) +
                                 " of " + std::to_string(length) + ", but the plan needs " +
                                 std::to_string(wanted.region.at(axis)));
  }
  const auto given = image_info<cl_image_format>(image, CL_IMAGE_FORMAT);
  const cl_image_format format = image_format(spec.type, spec.pixels);
  if (given.image_channel_order != format.image_channel_order ||
      given.image_channel_data_type != format.image_channel_data_type) {
    throw refusal(spec.name, "has another channel order or type than the problem's image of " +
                                 spec.type.name());
  }
}

PassedBuffer checked(const BoundBuffer& wanted, cl_mem memory, cl_context context,
                     bool is_described) {
  const PlanBuffer& spec = wanted.spec;
  if (memory == nullptr) throw refusal(spec.name, "is null");
  if (memory_info<cl_context>(memory, CL_MEM_CONTEXT) != context) {
    throw refusal(spec.name, "belongs to another context than the queue");
  }
  const auto bytes = memory_info<std::size_t>(memory, CL_MEM_SIZE);
  if (!is_described) return {memory, bytes};
  if (memory_info<cl_mem_object_type>(memory, CL_MEM_TYPE) != memory_type(spec)) {
    throw refusal(spec.name, spec.image.empty() ? "is an image, but the plan needs a plain buffer"
                                                : "must be an " + image_type_name(spec));
  }
  if (spec.is_writable() &&
      (memory_info<cl_mem_flags>(memory, CL_MEM_FLAGS) & CL_MEM_READ_ONLY) != 0) {
    throw refusal(spec.name, "is CL_MEM_READ_ONLY, but the plan writes to it");
  }
  if (!spec.image.empty()) {
    check_image(wanted, memory);
  } else if (bytes < wanted.bytes) {
    throw refusal(spec.name, "is too small: it holds " + std::to_string(bytes) +
                                 " bytes, and the plan needs " + std::to_string(wanted.bytes));
  }
  return {memory, wanted.bytes};
}

/// Where a buffer lies in the allocation that it is a part of.
struct Extent {
  cl_mem whole;
  std::size_t begin;
  std::size_t end;
  bool is_written;
};

Extent extent_of(const PassedBuffer& passed, const PlanBuffer& spec) {
  Extent extent{passed.memory, 0, 0, spec.is_writable()};
  while (cl_mem parent = memory_info<cl_mem>(extent.whole, CL_MEM_ASSOCIATED_MEMOBJECT)) {
    extent.begin += memory_info<std::size_t>(extent.whole, CL_MEM_OFFSET);
    extent.whole = parent;
  }
  // An image's rows may be padded to any length.
  extent.end = spec.image.empty() ? extent.begin + passed.bytes : SIZE_MAX;
  return extent;
}

}  // namespace

std::vector<PassedBuffer> match_buffers(const BoundPlan& plan, cl_context context,
                                        std::span<const ocltune_buffer> given) {
  const std::vector<BoundBuffer>& buffers = plan.buffers();
  std::vector<PassedBuffer> passed(buffers.size());
  for (const auto& [name, memory] : given) {
    if (name == nullptr) throw StatusError(OCLTUNE_BAD_ARGUMENT, "a buffer's name is null");
    std::size_t index = 0;
    while (index < buffers.size() && buffers[index].spec.name != name) ++index;
    if (index == buffers.size()) {
      std::vector<std::string> names(buffers.size());
      std::ranges::transform(plan.plan().buffers, names.begin(), &PlanBuffer::name);
      throw StatusError(OCLTUNE_BAD_ARGUMENT, unknown_name("buffer", name, names).what());
    }
    if (passed[index].memory != nullptr) throw refusal(name, "is given twice");
    try {
      passed[index] = checked(buffers[index], memory, context, plan.plan().describes_buffers);
    } catch (const OpenClError& error) {
      throw refusal(name, std::string("is not valid (") + error.what() + ")");
    }
  }
  return passed;
}

bool share_memory(const BoundPlan& plan, std::span<const PassedBuffer> passed) {
  std::vector<Extent> earlier;
  earlier.reserve(passed.size());
  for (std::size_t index = 0; index < passed.size(); ++index) {
    if (passed[index].memory == nullptr) continue;
    const Extent one = extent_of(passed[index], plan.buffers()[index].spec);
    for (const Extent& other : earlier) {
      if (one.whole == other.whole && one.begin < other.end && other.begin < one.end &&
          (one.is_written || other.is_written)) {
        return true;
      }
    }
    earlier.push_back(one);
  }
  return false;
}

}  // namespace ocltune
