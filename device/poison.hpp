#pragma once

#include <cstddef>

#include "ocltune/device/session.hpp"
#include "ocltune/runtime/checks/poison.hpp"

namespace ocltune {

/// Poisons local memory in a worker.
class LocalMemoryPoison {
 public:
  explicit LocalMemoryPoison(Session& session) : session_(session) {}

  /// For the kernel that is enqueued next, whose arguments are set. It does nothing if that takes
  /// no local memory, and spoils the time of the run otherwise.
  void enqueue_before(const cl::Kernel& next, std::size_t turn);

 private:
  Session& session_;
  bool has_run_ = false;
};

}  // namespace ocltune
