#include "ocltune/runtime/images.hpp"

#include <algorithm>
#include <limits>

#include "ocltune/runtime/launches.hpp"

namespace ocltune {
namespace {

struct ChannelOrder {
  std::string_view name;
  cl_channel_order code;
  /// Of a stored pixel, padding included; 0 where the channels can only be packed.
  std::size_t lanes;
};

// The orders given as numbers are those of OpenCL 2.0, which the 1.2 headers do not name.
constexpr auto channel_orders = std::to_array<ChannelOrder>({{"R", CL_R, 1},
                                                             {"RG", CL_RG, 2},
                                                             {"RGBA", CL_RGBA, 4},
                                                             {"RGB", CL_RGB, 0},
                                                             {"A", CL_A, 1},
                                                             {"RA", CL_RA, 2},
                                                             {"BGRA", CL_BGRA, 4},
                                                             {"ARGB", CL_ARGB, 4},
                                                             {"ABGR", 0x10C3, 4},
                                                             {"INTENSITY", CL_INTENSITY, 1},
                                                             {"LUMINANCE", CL_LUMINANCE, 1},
                                                             {"DEPTH", 0x10BD, 1},
                                                             {"Rx", CL_Rx, 2},
                                                             {"RGBx", CL_RGBx, 0},
                                                             {"sRGBx", 0x10C0, 4},
                                                             {"sRGBA", 0x10C1, 4},
                                                             {"sBGRA", 0x10C2, 4}});

struct ChannelType {
  cl_channel_type code;
  Scalar scalar;
  bool normalized = false;
  std::string_view packed = {};
};

constexpr auto channel_types =
    std::to_array<ChannelType>({{CL_SIGNED_INT8, Scalar::i8},
                                {CL_UNSIGNED_INT8, Scalar::u8},
                                {CL_SIGNED_INT16, Scalar::i16},
                                {CL_UNSIGNED_INT16, Scalar::u16},
                                {CL_SIGNED_INT32, Scalar::i32},
                                {CL_UNSIGNED_INT32, Scalar::u32},
                                {CL_HALF_FLOAT, Scalar::f16},
                                {CL_FLOAT, Scalar::f32},
                                {CL_SNORM_INT8, Scalar::i8, true},
                                {CL_UNORM_INT8, Scalar::u8, true},
                                {CL_SNORM_INT16, Scalar::i16, true},
                                {CL_UNORM_INT16, Scalar::u16, true},
                                {CL_UNORM_SHORT_565, Scalar::u16, false, "565"},
                                {CL_UNORM_SHORT_555, Scalar::u16, false, "555"},
                                {CL_UNORM_INT_101010, Scalar::u32, false, "101010"}});

const ChannelOrder& usual_order(std::size_t lanes) {
  return *std::ranges::find(channel_orders, lanes, &ChannelOrder::lanes);
}

const ChannelOrder& named_order(const std::string& name) {
  const auto* found = std::ranges::find(channel_orders, name, &ChannelOrder::name);
  if (found != channel_orders.end()) return *found;
  std::vector<std::string> names;
  names.reserve(channel_orders.size());
  for (const ChannelOrder& order : channel_orders) names.emplace_back(order.name);
  throw unknown_name("channel order", name, names);
}

}  // namespace

cl_image_format image_format(ElementType type, const PixelFormat& pixels) {
  if (size_of(type.scalar) == 8 || type.lanes == 3 || type.lanes > 4) {
    throw Error("an image has 1, 2 or 4 channels of at most 32 bits, so not " + type.name());
  }
  const bool is_packed = !pixels.packed.empty();
  const auto* channel = std::ranges::find_if(channel_types, [&](const ChannelType& known) {
    return known.scalar == type.scalar && known.packed == pixels.packed &&
           (is_packed ? type.lanes == 1 : known.normalized == pixels.normalized);
  });
  if (channel == channel_types.end()) {
    throw Error(is_packed ? "'packed' is \"565\" or \"555\" for a ushort, or \"101010\" for a uint"
                          : "only an 'image' of 8- or 16-bit integers can be 'normalized'");
  }
  const std::size_t lanes = is_packed ? 0 : type.lanes;
  const ChannelOrder& order =
      pixels.channel_order.empty() ? usual_order(lanes) : named_order(pixels.channel_order);
  if (order.lanes != lanes) {
    throw Error("the channel order " + pixels.channel_order + " is for " +
                (order.lanes == 0 ? "'packed' pixels"
                                  : "a type with " + std::to_string(order.lanes) + " lanes") +
                ", so not for " + (is_packed ? "packed ones" : type.name()));
  }
  return {order.code, channel->code};
}

std::optional<ImageSpec> image_spec_for(const cl_image_format& format) {
  const auto* order =
      std::ranges::find(channel_orders, format.image_channel_order, &ChannelOrder::code);
  const auto* channel =
      std::ranges::find(channel_types, format.image_channel_data_type, &ChannelType::code);
  if (order == channel_orders.end() || channel == channel_types.end() ||
      (order->lanes == 0) == channel->packed.empty()) {
    return std::nullopt;
  }
  return ImageSpec{
      {channel->scalar, std::max<std::size_t>(order->lanes, 1)},
      {channel->normalized, std::string(order == &usual_order(order->lanes) ? "" : order->name),
       std::string(channel->packed)}};
}

cl_mem_object_type memory_type(const PlanBuffer& buffer) {
  if (buffer.image.empty()) return CL_MEM_OBJECT_BUFFER;
  if (buffer.is_image_buffer) return CL_MEM_OBJECT_IMAGE1D_BUFFER;
  if (buffer.image.size() == 3) return CL_MEM_OBJECT_IMAGE3D;
  if (buffer.image.size() == 2) {
    return buffer.layers ? CL_MEM_OBJECT_IMAGE2D_ARRAY : CL_MEM_OBJECT_IMAGE2D;
  }
  return buffer.layers ? CL_MEM_OBJECT_IMAGE1D_ARRAY : CL_MEM_OBJECT_IMAGE1D;
}

std::string image_type_name(const PlanBuffer& buffer) {
  return "image" + std::to_string(buffer.image.size()) + "d" + (buffer.layers ? "_array" : "") +
         (buffer.is_image_buffer ? "_buffer" : "") + "_t";
}

Region region_of(const PlanBuffer& buffer, const Scope& scope) {
  if (buffer.image.empty()) return {evaluate_count(buffer.count, scope), 1, 1};
  Region region = {1, 1, 1};
  std::size_t axis = 0;
  for (const Expression& length : buffer.image) region.at(axis++) = evaluate_count(length, scope);
  if (buffer.layers) region.at(axis) = evaluate_count(*buffer.layers, scope);
  return region;
}

std::size_t bytes_of(const PlanBuffer& buffer, const Region& region) {
  std::size_t bytes = buffer.type.bytes();
  for (const std::size_t length : region) {
    if (__builtin_mul_overflow(bytes, length, &bytes)) {
      return std::numeric_limits<std::size_t>::max();
    }
  }
  return bytes;
}

DeviceMemory create_memory(cl_context context, const PlanBuffer& buffer, const Region& region) {
  DeviceMemory made;
  if (buffer.image.empty() || buffer.is_image_buffer) {
    // OpenCL has no empty buffers.
    made.memory = create_object("clCreateBuffer", clCreateBuffer, context, CL_MEM_READ_WRITE,
                                std::max<std::size_t>(bytes_of(buffer, region), 1), nullptr);
    if (buffer.image.empty()) return made;
    made.backing = std::move(made.memory);
  }
  const cl_image_format format = image_format(buffer.type, buffer.pixels);
  cl_image_desc shape{};
  shape.image_type = memory_type(buffer);
  shape.image_width = region[0];
  if (buffer.image.size() > 1) shape.image_height = region[1];
  if (buffer.image.size() > 2) shape.image_depth = region[2];
  if (buffer.layers) shape.image_array_size = region.at(buffer.image.size());
  shape.buffer = made.backing.get();
  made.memory = create_object("clCreateImage", clCreateImage, context, CL_MEM_READ_WRITE, &format,
                              &shape, nullptr);
  return made;
}

}  // namespace ocltune
