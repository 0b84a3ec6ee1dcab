#include "ocltune/runtime/checks/poison.hpp"

#include <algorithm>
#include <array>

namespace ocltune {
namespace {

/// The type that local memory will be read as is not known. From turn 1 on, these are NaN,
/// huge and hugely negative as halves, floats and doubles alike.
constexpr std::array<cl_uint, poison_turns> local_poison = {0, 0x7FF77FF7, 0x74747474, 0xF4F4F4F4};

/// A driver may pad and align what a kernel asks for.
constexpr std::size_t local_slack_bytes = 8192;
/// Enough that every thread of a CPU driver, and every slot of a GPU, gets one.
constexpr std::size_t groups_for_each_unit = 64;

/// A signalling NaN is changed even by `x *= 1`.
std::uint64_t signalling_nan(Scalar scalar, std::uint64_t bits) {
  if (scalar == Scalar::f16) return 0x7D00 | (bits & 0xFF);
  if (scalar == Scalar::f32) return 0x7FA00000 | (bits & 0xFFFFF);
  return 0x7FF4000000000000 | (bits & 0xFFFFFFFFFFFF);
}

}  // namespace

const char* const local_poison_source = R"(
kernel void poison_local_memory(volatile local uint* words, uint count, uint poison) {
  for (uint at = get_local_id(0); at < count; at += get_local_size(0)) words[at] = poison;
})";

std::string poison_scalar(Scalar scalar, std::size_t turn, std::uint64_t random_bits) {
  std::uint64_t bits = (random_bits & 0x3F3F3F3F3F3F3F3F) | 0x8484848484848484;
  if (is_real(scalar) && turn > 0) {
    const double huge = scalar == Scalar::f16 ? 3e4 : scalar == Scalar::f32 ? 1e30 : 1e200;
    const std::array<double, poison_turns> sizes = {0, huge, -huge, 1};
    const double spread = 1 + static_cast<double>(random_bits >> 11) * 0x1p-53;
    store_real(scalar, sizes.at(turn) * spread, reinterpret_cast<char*>(&bits));
  } else if (is_real(scalar)) {
    bits = signalling_nan(scalar, bits);
  } else {
    bits = std::array<std::uint64_t, poison_turns>{bits, ~bits, ~std::uint64_t{0}, 1}.at(turn);
  }
  return {reinterpret_cast<const char*>(&bits), size_of(scalar)};
}

std::size_t poison_turn_for(const PlanBuffer& spec, std::span<const PlanBuffer> all,
                            std::size_t turn) {
  const Scalar scalar = spec.type.scalar;
  const bool is_regrouped = std::ranges::any_of(all, [&](const PlanBuffer& other) {
    return other.compare.form != CompareRule::Form::elements && other.type.scalar == scalar;
  });
  if (!is_regrouped || !(spec.output || spec.scratch_is_implied)) return turn;
  return size_of(scalar) < 4 ? 0 : turn % unlikely_poison_turns;
}

cl_int enqueue_local_poison(cl_command_queue queue, cl_kernel kernel, const DeviceInfo& device,
                            std::size_t used_bytes, std::size_t turn) {
  // Some drivers keep a little local memory for themselves.
  const std::size_t room = device.limit("local_mem_size") - 256;
  const auto words =
      static_cast<cl_uint>(std::min(room, used_bytes + local_slack_bytes) / sizeof(cl_uint));
  const std::size_t group =
      device.is_cpu() ? 1 : std::min<std::size_t>(64, device.limit("max_work_group_size"));
  const std::size_t items = group * groups_for_each_unit * device.limit("max_compute_units");
  // The launch reports an argument that was not taken.
  clSetKernelArg(kernel, 0, words * sizeof(cl_uint), nullptr);
  clSetKernelArg(kernel, 1, sizeof words, &words);
  clSetKernelArg(kernel, 2, sizeof(cl_uint), &local_poison.at(turn));
  return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &group, 0, nullptr, nullptr);
}

}  // namespace ocltune
