#pragma once

#include <cstdint>
#include <vector>

#include "ocltune/kernels/mi/alignment.hpp"

namespace ocltune::mi {

/// Mutual information by its definition, in double precision. It is both the reference that
/// candidates are checked against, and the plain loop that their speed is compared with.
class PlainLoop {
 public:
  explicit PlainLoop(const Alignment& alignment);

  /// In bits.
  double entry(std::size_t row, std::size_t column) const;
  /// The entries with column >= row, row by row.
  std::vector<double> triangle() const;

 private:
  /// Symbols are renumbered, so that the table of counts is no larger than the alphabet in use.
  std::size_t alphabet_ = 0;
  std::vector<std::vector<std::uint8_t>> columns_;
  std::vector<std::vector<double>> frequencies_;
};

}  // namespace ocltune::mi
