#include "ocltune/kernels/mi/matrix.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <numbers>
#include <numeric>
#include <tuple>

#include "ocltune/base/files.hpp"
#include "ocltune/base/npy.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::mi {
namespace {

/// The shortest digits that read back as the same floats.
std::string tab_separated(const Matrix& matrix) {
  std::string text;
  std::array<char, 32> digits{};
  for (std::size_t row = 0; row < matrix.size; ++row) {
    for (std::size_t column = 0; column < matrix.size; ++column) {
      char* end = std::to_chars(digits.begin(), digits.end() - 1, matrix.at(row, column)).ptr;
      *end++ = column + 1 < matrix.size ? '\t' : '\n';
      text.append(digits.data(), end);
    }
  }
  return text;
}

}  // namespace

void correct_by_average_product(Matrix& matrix) {
  std::vector<double> sums(matrix.size);
  for (std::size_t row = 0; row < matrix.size; ++row) {
    for (std::size_t column = 0; column < matrix.size; ++column) {
      if (column != row) sums[row] += matrix.at(row, column);
    }
  }
  const double total = std::accumulate(sums.begin(), sums.end(), 0.0);
  if (total == 0) return;
  const auto size = static_cast<double>(matrix.size);
  const double scale = size / ((size - 1) * total);
  for (std::size_t row = 0; row < matrix.size; ++row) {
    for (std::size_t column = 0; column < matrix.size; ++column) {
      if (column == row) continue;
      float& value = matrix.values[row * matrix.size + column];
      value = static_cast<float>(value - sums[row] * sums[column] * scale);
    }
  }
}

void convert_to_nats(Matrix& matrix) {
  for (float& value : matrix.values) value = static_cast<float>(value * std::numbers::ln2);
}

std::vector<ScoredPair> top_pairs(const Matrix& matrix, std::size_t count) {
  const auto ranks_before = [](const ScoredPair& left, const ScoredPair& right) {
    return std::tuple(-left.score, left.first, left.second) <
           std::tuple(-right.score, right.first, right.second);
  };
  // A heap whose front is the lowest pair kept.
  std::vector<ScoredPair> kept;
  for (std::size_t first = 0; count > 0 && first < matrix.size; ++first) {
    for (std::size_t second = first + 1; second < matrix.size; ++second) {
      const ScoredPair pair{first, second, matrix.at(first, second)};
      if (kept.size() == count) {
        if (pair.score <= kept.front().score) continue;
        std::ranges::pop_heap(kept, ranks_before);
        kept.pop_back();
      }
      kept.push_back(pair);
      std::ranges::push_heap(kept, ranks_before);
    }
  }
  std::ranges::sort_heap(kept, ranks_before);
  return kept;
}

void check_matrix_file_name(const std::filesystem::path& file) {
  if (file.extension() != ".npy" && file.extension() != ".tsv") {
    throw Error("cannot write a matrix to " + file.string() + "; end its name in .npy or .tsv");
  }
}

void write_matrix(const std::filesystem::path& file, const Matrix& matrix) {
  check_matrix_file_name(file);
  if (file.extension() == ".tsv") {
    write_file(file, {tab_separated(matrix)});
    return;
  }
  write_npy(
      file, Scalar::f32, {matrix.size, matrix.size},
      {reinterpret_cast<const char*>(matrix.values.data()), matrix.values.size() * sizeof(float)});
}

}  // namespace ocltune::mi
