#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "ocltune/runtime/device_info.hpp"
#include "ocltune/runtime/plan_buffer.hpp"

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

/// Once an output is sorted or summed, only its value tells that an element is unwritten. So that
/// output, and any buffer that it may be swapped with, gets only poison that no result holds.
std::size_t poison_turn_for(const PlanBuffer& spec, std::span<const PlanBuffer> all,
                            std::size_t turn);

/// The kernel that fills the local memory of every compute unit, which keeps what the last
/// work-group left there.
extern const char* const local_poison_source;
constexpr const char* local_poison_kernel = "poison_local_memory";

/// Enqueues that kernel, for a next one that takes `used_bytes` of local memory.
cl_int enqueue_local_poison(cl_command_queue queue, cl_kernel kernel, const DeviceInfo& device,
                            std::size_t used_bytes, std::size_t turn);

}  // namespace ocltune
