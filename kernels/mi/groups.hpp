#pragma once

#include "ocltune/kernels/mi/layouts.hpp"

namespace ocltune::mi {

/// Lists the sequences of each column in groups: one for each repeated symbol but the commonest,
/// and a last one for all that occur once. Each is padded to a multiple of `unit` with the sequence
/// after the last. A sequence is listed as its number times `stride`.
/// The arrays are each column's first group, each group's first member, and the members.
Arrays groups(const Panel& panel, std::size_t unit, std::size_t stride);

}  // namespace ocltune::mi
