#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "ocltune/device/session.hpp"
#include "ocltune/runtime/element_type.hpp"

namespace ocltune {

/// No one value shows every read of memory that was never written: a maximum ignores NaN and
/// negative numbers, and a minimum large ones. So checked runs take turns with these kinds.
///
///   Turn   Real numbers       Integers
///   0      a signalling NaN   far below zero, or large if unsigned
///   1      huge               large and positive
///   2      huge and negative  -1
///   3      about 1            1
constexpr std::size_t poison_turns = 4;
/// The turns before this give values that a result is most unlikely to hold.
constexpr std::size_t unlikely_poison_turns = 2;

std::string poison_scalar(Scalar scalar, std::size_t turn, std::uint64_t random_bits);

/// Fills the local memory of every compute unit, which keeps what the last work-group left there.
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
