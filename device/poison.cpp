#include "ocltune/device/poison.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace ocltune {
namespace {

constexpr const char* local_poison_source = R"(
kernel void poison_local_memory(volatile local uint* words, uint count, uint poison) {
  for (uint at = get_local_id(0); at < count; at += get_local_size(0)) words[at] = poison;
})";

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

void LocalMemoryPoison::enqueue_before(const cl::Kernel& next, std::size_t turn) {
  const cl::CommandQueue& queue = session_.queue();
  const std::size_t used =
      next.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(queue.getInfo<CL_QUEUE_DEVICE>());
  if (used == 0) return;
  const DeviceInfo& device = session_.info();
  // Some drivers keep a little local memory for themselves.
  const std::size_t room = device.limit("local_mem_size") - 256;
  const std::size_t words = std::min(room, used + local_slack_bytes) / sizeof(cl_uint);
  const std::size_t group =
      device.is_cpu() ? 1 : std::min<std::size_t>(64, device.limit("max_work_group_size"));
  cl::Kernel kernel = session_.kernel(local_poison_source, "", "poison_local_memory");
  kernel.setArg(0, cl::Local(words * sizeof(cl_uint)));
  kernel.setArg(1, static_cast<cl_uint>(words));
  kernel.setArg(2, local_poison.at(turn));
  // A CPU driver compiles at the first launch, which must not count against the candidate's run.
  const bool may_compile = !std::exchange(has_run_, true) && device.is_cpu();
  if (may_compile) session_.announce(Stage::build);
  queue.enqueueNDRangeKernel(kernel, cl::NullRange,
                             {group * groups_for_each_unit * device.limit("max_compute_units")},
                             {group});
  if (may_compile) queue.finish();
  session_.announce(Stage::run);
}

}  // namespace ocltune
