#pragma once

#include <string>

#include "ocltune/measure/worker/workload.hpp"
#include "ocltune/problem/kernel_description.hpp"
#include "ocltune/runtime/generated_fill.hpp"

namespace ocltune {

/// A buffer's first content, for any fill but `none` and a command.
Bytes make_fill(const BufferSpec& buffer, std::size_t bytes, const Scope& scope,
                const WorkloadContext& context);

/// The elements of one of the problem's files, .npy or raw, which must come to one of
/// `allowed_bytes`. At a check size, one that does not throws SizesSkipped.
Bytes file_elements(const std::string& file, const BufferSpec& buffer,
                    std::initializer_list<std::size_t> allowed_bytes,
                    const WorkloadContext& context);

/// Pads the three-lane vectors of a tightly packed array. Throws Error unless the result has one of
/// `allowed_bytes`.
Bytes fitted(const Bytes& elements, const BufferSpec& buffer,
             std::initializer_list<std::size_t> allowed_bytes);

}  // namespace ocltune
