#pragma once

#include <optional>
#include <string>

#include "ocltune/runtime/output.hpp"

namespace ocltune {

/// The metric `error`: the largest difference from the reference, relative to the scale on which
/// that scalar is always judged. Infinite where only one side is finite.
double output_error(const Output& output);

/// As find_mismatch, but a real output may be off by `limit` in place of its tolerance.
std::optional<std::string> find_mismatch_beyond(const Output& output, double limit);

}  // namespace ocltune
