#pragma once

#include "ocltune/device/opencl.hpp"
#include "ocltune/runtime/device_info.hpp"

namespace ocltune {

/// Pushes everything else out of a device's caches, by reading a buffer that is larger than they.
class CacheEviction {
 public:
  CacheEviction(cl::CommandQueue queue, const DeviceInfo& device);

  /// Waits until it is done.
  void evict();

 private:
  void launch(const char* kernel);

  cl::CommandQueue queue_;
  std::size_t bytes_;
  cl::Buffer buffer_;
  cl::Program program_;
};

/// How much it reads.
std::size_t eviction_bytes(const DeviceInfo& device);

}  // namespace ocltune
