#include "ocltune/device/cache_eviction.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "ocltune/base/files.hpp"

namespace ocltune {
namespace {

// Untouched pages share one frame, and GPUs compress equal values, so the buffer is filled once.
// Reading leaves clean lines, where writing would leave the write-backs to the timed run.
constexpr const char* source = R"(
kernel void fill(global uint4* data) {
  const uint i = get_global_id(0);
  data[i] = (i * 4 + (uint4)(0, 1, 2, 3)) * 2654435761u;
}
kernel void sweep(global uint4* data) {
  const uint4 value = data[get_global_id(0)];
  if (value.x == value.y && value.z == value.w) data[0] = value;
})";
constexpr std::size_t item_bytes = 16;

}  // namespace

std::size_t eviction_bytes(const DeviceInfo& device) {
  const std::size_t reported = device.limit("global_mem_cache_size");
  // Drivers often report an inner cache. No GPU's last one exceeds 256 MiB.
  std::size_t cache = std::max(reported, 256 * mebibyte);
  if (device.is_cpu()) {
    // A large processor has a last cache for each group of cores.
    const auto host = static_cast<std::size_t>(std::max(0L, sysconf(_SC_LEVEL3_CACHE_SIZE)));
    const std::size_t groups = (device.limit("max_compute_units") + 15) / 16;
    cache = std::max({reported * groups, host, 16 * mebibyte});
  }
  const std::size_t room =
      std::min(device.limit("max_mem_alloc_size"), device.limit("global_mem_size") / 16);
  return std::min(2 * cache, room) / mebibyte * mebibyte;
}

CacheEviction::CacheEviction(cl::CommandQueue queue, const DeviceInfo& device)
    : queue_(std::move(queue)),
      bytes_(eviction_bytes(device)),
      buffer_(queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, bytes_),
      program_(queue_.getInfo<CL_QUEUE_CONTEXT>(), source, /*build=*/true) {
  launch("fill");
  // A CPU driver compiles at the first launch, which must not count against a run's deadline.
  evict();
}

void CacheEviction::evict() { launch("sweep"); }

void CacheEviction::launch(const char* kernel) {
  cl::Kernel built(program_, kernel);
  built.setArg(0, buffer_);
  queue_.enqueueNDRangeKernel(built, cl::NullRange, bytes_ / item_bytes);
  queue_.finish();
}

}  // namespace ocltune
