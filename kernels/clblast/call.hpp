#pragma once

#include <cstddef>
#include <string>

namespace ocltune::blas {

enum class Function { gemm, gemv, syrk, gemm_batched, copy };

/// Where a matrix lies in its buffer, in elements.
struct View {
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t row_step = 0;
  std::size_t column_step = 0;
  std::size_t offset = 0;
  /// The leading dimension, or a vector's increment.
  std::size_t stride = 0;

  std::size_t at(std::size_t row, std::size_t column) const {
    return offset + row * row_step + column * column_step;
  }
  std::size_t elements() const { return at(rows - 1, columns - 1) + 1; }
};

/// One call of CLBlast, as C = alpha A B + beta C with an m by k A and a k by n B.
/// For gemv, n is 1. For syrk, B is A's transpose, and only C's lower triangle changes.
/// For copy, k is n, and C becomes alpha A.
struct Call {
  Function function = Function::gemm;
  std::size_t m = 1;
  std::size_t n = 1;
  std::size_t k = 1;
  bool row_major = false;
  bool a_transposed = false;
  bool b_transposed = false;
  double alpha = 1;
  double beta = 0;
  /// Unused elements before each operand, and between its rows or columns.
  std::size_t gap = 0;

  View a() const { return view(m, k, row_major != a_transposed); }
  View b() const {
    if (function == Function::copy) return vector(1);
    return function == Function::gemv ? vector(k) : view(k, n, row_major != b_transposed);
  }
  View c() const { return function == Function::gemv ? vector(m) : view(m, n, row_major); }
  std::string text() const;

 private:
  View view(std::size_t rows, std::size_t columns, bool by_row) const {
    const std::size_t stride = (by_row ? columns : rows) + gap;
    return {rows, columns, by_row ? stride : 1, by_row ? 1 : stride, gap, stride};
  }
  View vector(std::size_t rows) const { return {rows, 1, 1 + gap, 1, gap, 1 + gap}; }
};

}  // namespace ocltune::blas
