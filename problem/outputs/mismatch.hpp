#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "ocltune/problem/output.hpp"

namespace ocltune {

/// The indices of the scalars that are wrong, in order. `actual` is at least as long as `expected`.
std::vector<std::size_t> wrong_scalars(const Output& output);

/// Counts them, and shows the first few.
std::string describe_mismatch(const Output& output, const std::vector<std::size_t>& wrong);

}  // namespace ocltune
