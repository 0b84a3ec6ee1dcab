#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "ocltune/kernels/mi/alignment.hpp"
#include "ocltune/kernels/mi/words.hpp"

namespace ocltune::mi {

/// A column whose symbols are ranked by falling frequency.
struct Column {
  /// In the alignment.
  std::size_t position = 0;
  /// For each sequence. They lie in the ranked alignment.
  std::span<const std::uint8_t> symbols;
  /// For each symbol that occurs.
  std::array<std::uint8_t, symbol_count> rank_of{};
  /// For each rank.
  std::vector<std::uint32_t> counts;
  /// How many ranks occur more than once. Only they add to a sum of terms.
  std::size_t repeated = 0;

  std::size_t rank_at(std::size_t sequence) const { return rank_of[symbols[sequence]]; }
};

/// The preparation that every variant shares.
struct RankedAlignment {
  std::size_t sequences = 0;
  /// terms[n] = round(n log2(n) 2^28 / sequences) modulo 2^32, for n from 0 to `sequences`.
  Words terms;
  /// The simplest first. Of each pair, the kernels then walk the one that costs less, and
  /// neighbours in a vector need about the same work.
  std::vector<Column> columns;
  /// One column after another, in the order of the alignment.
  std::unique_ptr<std::uint8_t[]> symbols;
};

RankedAlignment rank_columns(const Alignment& alignment);

/// One column after another.
std::vector<std::uint8_t> transpose(const Alignment& alignment);

}  // namespace ocltune::mi
