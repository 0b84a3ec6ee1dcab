#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ocltune {

/// A fault that Oclgrind has seen in a kernel.
struct Finding {
  enum class Kind { stray_read, stray_write, race, uninitialised, divergent_barrier };
  Kind kind = Kind::race;
  bool in_local_memory = false;
  /// The simulator's number for a buffer in global memory; 0 for any other memory.
  std::uint64_t buffer = 0;
  std::string kernel;
  /// For users: what happened, and at which lines.
  std::string text;

  /// Whether both concern the same memory in the same way, in whichever lines and kernels.
  bool is_like(const Finding& other) const {
    return kind == other.kind && in_local_memory == other.in_local_memory && buffer == other.buffer;
  }
};

struct OclgrindLog {
  /// One of each likeness in each kernel, without the reports that sound kernels are known to get.
  std::vector<Finding> findings;
  /// Set if the simulator gave up.
  std::optional<std::string> fatal_error;
};

OclgrindLog read_oclgrind_log(const std::string& text, bool is_optimised);

}  // namespace ocltune
