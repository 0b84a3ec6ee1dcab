#pragma once

#include <cstdint>
#include <new>
#include <vector>

namespace ocltune::mi {

/// Aligns arrays as OpenCL aligns buffers, so that a CPU device can read them where they are.
template <typename Item>
struct DeviceAligned {
  using value_type = Item;
  static constexpr std::align_val_t alignment{128};

  DeviceAligned() = default;
  template <typename Other>
  DeviceAligned(const DeviceAligned<Other>& /*other*/) {}
  Item* allocate(std::size_t count) {
    return static_cast<Item*>(operator new(count * sizeof(Item), alignment));
  }
  void deallocate(Item* items, std::size_t /*count*/) { operator delete(items, alignment); }
  bool operator==(const DeviceAligned&) const = default;
};

using Words = std::vector<std::uint32_t, DeviceAligned<std::uint32_t>>;

}  // namespace ocltune::mi
