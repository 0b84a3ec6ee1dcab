#pragma once

#include <span>
#include <vector>

#include "ocltune/runtime/bound_plan.hpp"

namespace ocltune {

struct PassedBuffer {
  /// Null where the application passes none.
  cl_mem memory = nullptr;
  /// What the plan uses of it.
  std::size_t bytes = 0;
};

/// One for each of the plan's buffers. Throws StatusError for a name that is unknown or repeated,
/// and for memory of the wrong context, kind or size.
std::vector<PassedBuffer> match_buffers(const BoundPlan& plan, cl_context context,
                                        std::span<const ocltune_buffer> given);

/// Whether a buffer that the plan writes overlaps another.
bool share_memory(const BoundPlan& plan, std::span<const PassedBuffer> passed);

}  // namespace ocltune
