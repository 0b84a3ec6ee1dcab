#pragma once

#include <cstdint>
#include <vector>

#include "ocltune/kernels/mi/alignment.hpp"

namespace ocltune::mi {

/// A column whose symbols are renumbered by falling frequency.
struct Column {
  /// In the alignment.
  std::size_t position = 0;
  /// For each sequence.
  std::vector<std::uint8_t> ranks;
  /// For each rank.
  std::vector<std::uint32_t> counts;
  /// How many ranks occur more than once. Only they add to a sum of terms.
  std::size_t repeated = 0;
};

/// The preparation that every variant shares.
struct RankedAlignment {
  std::size_t sequences = 0;
  /// terms[n] = round(n log2(n) 2^28 / sequences) modulo 2^32, for n from 0 to `sequences`.
  std::vector<std::uint32_t> terms;
  /// The simplest first. Of each pair, the kernels then walk the one that costs less, and
  /// neighbours in a vector need about the same work.
  std::vector<Column> columns;
};

RankedAlignment rank_columns(const Alignment& alignment);

/// For each column, its symbols in the order of the sequences.
std::vector<std::vector<std::uint8_t>> transpose(const Alignment& alignment);

}  // namespace ocltune::mi
