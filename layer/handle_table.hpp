#pragma once

#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "ocltune/layer/driver.hpp"

namespace ocltune::layer {

/// What the layer knows of the objects that the program holds, by their handles. Thread-safe.
///
/// An item is destroyed outside the lock, as that may release objects and so run the program's
/// callbacks.
template <typename Item>
class HandleTable {
 public:
  /// A null `item` forgets whatever had this address before.
  void put(const void* handle, std::shared_ptr<Item> item) {
    const std::lock_guard lock(mutex_);
    Entry& entry = entries_[handle];
    entry.references = 1;
    entry.item.swap(item);
  }

  /// As put(), but keeps the count of references.
  void replace(const void* handle, std::shared_ptr<Item> item) {
    const std::lock_guard lock(mutex_);
    if (const auto found = entries_.find(handle); found != entries_.end()) {
      found->second.item.swap(item);
    }
  }

  std::shared_ptr<Item> find(const void* handle) const {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(handle);
    return found == entries_.end() ? nullptr : found->second.item;
  }

  void retain(const void* handle) {
    const std::lock_guard lock(mutex_);
    if (const auto found = entries_.find(handle); found != entries_.end()) {
      ++found->second.references;
    }
  }

  void release(const void* handle) {
    std::shared_ptr<Item> last;
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(handle);
    if (found == entries_.end() || --found->second.references > 0) return;
    last = std::move(found->second.item);
    entries_.erase(found);
  }

 private:
  struct Entry {
    std::shared_ptr<Item> item;
    std::size_t references = 0;
  };

  mutable std::mutex mutex_;
  /// The program may call OpenCL while it exits, so this is never destroyed.
  std::unordered_map<const void*, Entry>& entries_ = *new std::unordered_map<const void*, Entry>;
};

/// Whatever `describe` throws, no earlier object's item stays at this address.
template <typename Item, typename Handle, typename Describe>
Handle track(HandleTable<Item>& table, Handle handle, Describe describe) {
  if (handle == nullptr) return handle;
  ignoring_errors([&] {
    table.put(handle, nullptr);
    table.replace(handle, describe());
  });
  return handle;
}

template <auto& table, auto entry, typename Handle>
cl_int retain(Handle handle) {
  table.retain(handle);
  return (driver.*entry)(handle);
}

/// The table comes first: once the driver has released it, another thread may get its address.
template <auto& table, auto entry, typename Handle>
cl_int release(Handle handle) {
  table.release(handle);
  return (driver.*entry)(handle);
}

}  // namespace ocltune::layer
