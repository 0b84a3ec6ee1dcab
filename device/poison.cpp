#include "ocltune/device/poison.hpp"

#include <algorithm>
#include <array>

namespace ocltune {
namespace {

constexpr const char* local_poison_source = R"(
kernel void poison_local_memory(volatile local uint* words, uint count, uint poison) {
  for (uint at = get_local_id(0); at < count; at += get_local_size(0)) words[at] = poison;
})";

/// The type that local memory will be read as is not known. The first three are NaN, huge and
/// hugely negative as halves, floats and doubles alike.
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

LocalMemoryPoison::LocalMemoryPoison(Session& session)
    : session_(session),
      kernel_(session.kernel(local_poison_source, "", "poison_local_memory")),
      group_(session.info().is_cpu()
                 ? 1
                 : std::min<std::size_t>(64, session.info().limit("max_work_group_size"))),
      work_items_(group_ * groups_for_each_unit * session.info().limit("max_compute_units")) {
  // A CPU driver compiles at the first launch, which must not count against a candidate's run.
  set_arguments(0, 0);
  session_.launch(kernel_, {work_items_}, {group_});
  session_.finish();
}

void LocalMemoryPoison::set_arguments(std::size_t local_bytes, std::size_t turn) {
  // Some drivers keep a little local memory for themselves.
  const std::size_t room = session_.info().limit("local_mem_size") - 256;
  const std::size_t words = std::min(room, local_bytes + local_slack_bytes) / sizeof(cl_uint);
  kernel_.setArg(0, cl::Local(words * sizeof(cl_uint)));
  kernel_.setArg(1, static_cast<cl_uint>(words));
  kernel_.setArg(2, local_poison.at(turn));
}

void LocalMemoryPoison::enqueue(std::size_t local_bytes, std::size_t turn) {
  set_arguments(local_bytes, turn);
  session_.queue().enqueueNDRangeKernel(kernel_, cl::NullRange, {work_items_}, {group_});
}

}  // namespace ocltune
