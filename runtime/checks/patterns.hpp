#pragma once

#include <cstddef>
#include <cstdint>

#include "ocltune/runtime/output.hpp"

namespace ocltune {

/// So few results can be right by luck, as the maximum of a part of the data can.
constexpr std::size_t few_output_bytes = 256;
constexpr std::uint64_t inputs_for_few_outputs = 16;

// Questions about an output that tell a fault of the problem from one of the candidate.

/// Whether the reference has written any finite number.
bool has_finite_value(const Output& output);
/// Whether the reference's elements are all the same.
bool is_uniform(const Output& output);
/// How many scalars the reference has left unwritten.
std::size_t count_unwritten(const Output& output);
/// Whether `actual` passes. It is quick where most of it is wrong.
bool passes(const Output& output);
/// Whether `actual` is wrong only in having written what the reference has not.
bool only_writes_more(const Output& output);
/// Whether `actual` holds the expected elements in another order.
bool is_permutation(const Output& output);

}  // namespace ocltune
