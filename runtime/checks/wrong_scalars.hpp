#pragma once

#include <cstddef>
#include <vector>

#include "ocltune/runtime/output.hpp"

namespace ocltune {

/// The indices of the scalars that are wrong, in order. `actual` is at least as long as `expected`.
std::vector<std::size_t> wrong_scalars(const Output& output);

}  // namespace ocltune
