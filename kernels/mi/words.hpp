#pragma once

#include <cstdint>
#include <new>
#include <vector>

namespace ocltune::mi {

/// Aligns arrays as OpenCL aligns buffers, so that a CPU device can read them where they are.
/// Items that are given no value stay unwritten, so that the thread that fills them touches them
/// first.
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
  template <typename Other>
  void construct(Other* place) {
    ::new (static_cast<void*>(place)) Other;
  }
  bool operator==(const DeviceAligned&) const = default;
};

template <typename Item>
using Array = std::vector<Item, DeviceAligned<Item>>;
using Words = Array<std::uint32_t>;
using Floats = Array<float>;

}  // namespace ocltune::mi
