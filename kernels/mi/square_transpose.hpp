#pragma once

#include <array>
#include <cstdint>

namespace ocltune::mi {

using Bytes16 = std::uint8_t __attribute__((vector_size(16)));
using Floats4 = float __attribute__((vector_size(16)));

inline void interleave(Bytes16 a, Bytes16 b, Bytes16* out) {
  out[0] = __builtin_shufflevector(a, b, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
  out[1] =
      __builtin_shufflevector(a, b, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
}

inline void interleave(Floats4 a, Floats4 b, Floats4* out) {
  out[0] = __builtin_shufflevector(a, b, 0, 4, 1, 5);
  out[1] = __builtin_shufflevector(a, b, 2, 6, 3, 7);
}

/// Interleaving the two halves of a square's rows log2(Side) times transposes it.
template <typename Row, std::size_t Side>
void transpose_square(std::array<Row, Side>& rows) {
#pragma GCC unroll 4
  for (std::size_t done = 1; done < Side; done *= 2) {
    const std::array<Row, Side> before = rows;
#pragma GCC unroll 8
    for (std::size_t row = 0; row < Side / 2; ++row) {
      interleave(before[row], before[row + Side / 2], &rows[2 * row]);
    }
  }
}

}  // namespace ocltune::mi
