#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ocltune/device/session.hpp"
#include "ocltune/runtime/checks/guarded_memory.hpp"

namespace ocltune {

/// As the C++ bindings do for any code but CL_SUCCESS.
void throw_cl_error(const char* call, cl_int code);

/// Guarded memory on a worker's device.
class GuardedBuffer : public GuardedMemory {
 public:
  /// `seed` varies the poison. Throws Error if the device cannot hold `bytes`.
  GuardedBuffer(Session& session, std::string name, Scalar scalar, std::size_t bytes,
                std::uint64_t seed);

  /// What to pass to a kernel.
  const cl::Buffer& memory() const { return memory_; }

  /// Throws Failure (`bad_write`) if a guard zone has changed.
  void check_guards() const;
  /// Throws Failure (`bad_write`) unless the buffer still holds `data`.
  void check_unchanged(std::string_view data) const;

 private:
  cl::Buffer memory_;
};

}  // namespace ocltune
