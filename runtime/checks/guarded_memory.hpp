#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "ocltune/runtime/device_info.hpp"
#include "ocltune/runtime/element_type.hpp"
#include "ocltune/runtime/opencl_calls.hpp"

namespace ocltune {

/// A device buffer between two guard zones, which show a write past either end.
/// Under Oclgrind it has none, as they would hide stray reads.
class GuardedMemory {
 public:
  /// Throws for a call that OpenCL has refused.
  using CheckCall = void (*)(const char* call, cl_int code);
  using Reader = std::function<void(std::string_view content)>;

  /// `seed` varies the poison. Throws Error if the device cannot hold `bytes`.
  GuardedMemory(cl_command_queue queue, const DeviceInfo& device, std::string name, Scalar scalar,
                std::size_t bytes, std::uint64_t seed, CheckCall check = check_call);

  /// What to pass to a kernel.
  cl_mem handle() const { return part_ ? part_.get() : whole_.get(); }
  std::size_t bytes() const { return bytes_; }

  void write(std::string_view data);
  /// Valid until the next read.
  std::string_view read();
  /// For a reader that makes its own copy. A CPU device then makes none.
  void read_in_place(const Reader& reader) const { look_into(handle(), 0, bytes_, reader); }
  /// Chooses the kind of poison, of those in poison.hpp, for the calls of poison() that follow.
  void choose_poison(std::size_t turn);
  /// Fills the guard zones anew, so that a stray read finds another kind of poison.
  void vary_guards(std::size_t turn);
  void write_guards();
  /// Fills the buffer with poison_element().
  void poison();
  const std::string& poison_element() const { return poison_; }

  /// Says where a guard zone has changed, if one has.
  std::optional<std::string> stray_write() const;
  bool holds(std::string_view data) const { return !first_change(handle(), 0, data); }
  /// Says where an input no longer holds `data`, if it does not.
  std::optional<std::string> write_into(std::string_view data) const;

 private:
  void write_at(cl_mem memory, std::size_t offset, std::string_view data);
  void look_into(cl_mem memory, std::size_t offset, std::size_t bytes, const Reader& reader) const;
  std::optional<std::size_t> first_change(cl_mem memory, std::size_t offset,
                                          std::string_view expected) const;

  CheckCall check_;
  Owned<cl_command_queue> queue_;
  std::string name_;
  bool is_cpu_;
  Scalar scalar_;
  std::uint64_t seed_;
  std::size_t poison_turn_ = 0;
  std::size_t guard_turn_ = 0;
  std::size_t bytes_;
  std::size_t guard_bytes_;
  std::string poison_;
  std::string guard_;
  Owned<cl_mem> whole_;
  Owned<cl_mem> part_;
  std::string host_copy_;
};

}  // namespace ocltune
