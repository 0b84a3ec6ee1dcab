#pragma once

#include <filesystem>
#include <vector>

#include "ocltune/kernels/mi/columns.hpp"
#include "ocltune/space/value.hpp"

namespace ocltune {
class Session;
}

namespace ocltune::mi {

/// Mutual information in bits: symmetric, with each column's entropy on the diagonal.
struct Matrix {
  std::size_t size = 0;
  Floats values;
  /// The kernels' share of the time that it took.
  double compute_ms = 0;

  float at(std::size_t row, std::size_t column) const { return values[row * size + column]; }
};

Matrix compute_matrix(Session& session, const RankedAlignment& alignment, const Config& config);

/// Subtracts mean(row) mean(column) / mean(all) from each pair. The diagonal stays as it is,
/// and counts in no mean.
void correct_by_average_product(Matrix& matrix);

void convert_to_nats(Matrix& matrix);

/// Columns count from 0, and first < second.
struct ScoredPair {
  std::size_t first = 0;
  std::size_t second = 0;
  float score = 0;
};

/// The highest first; ties in the order of their columns.
std::vector<ScoredPair> top_pairs(const Matrix& matrix, std::size_t count);

/// Throws Error unless the name ends in .npy or .tsv.
void check_matrix_file_name(const std::filesystem::path& file);
void write_matrix(const std::filesystem::path& file, const Matrix& matrix);

}  // namespace ocltune::mi
