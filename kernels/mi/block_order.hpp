#pragma once

#include "ocltune/kernels/mi/layouts.hpp"

namespace ocltune::mi {

/// A kernel gives a block of the matrix in the order of the ranked columns, and only the upper half
/// of a block on the diagonal. This writes the block and its mirror image into the whole matrix,
/// which has the order of the alignment.
void put_in_order(const float* block, const Panel& rows, const Panel& columns, Floats& square);

}  // namespace ocltune::mi
