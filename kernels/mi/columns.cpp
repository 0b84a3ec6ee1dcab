#include "ocltune/kernels/mi/columns.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <tuple>

namespace ocltune::mi {
namespace {

Column rank_column(std::size_t position, std::vector<std::uint8_t> symbols) {
  // Four tallies, so that a run of one symbol does not wait on one counter.
  std::array<std::array<std::uint32_t, symbol_count>, 4> tallies{};
  for (std::size_t index = 0; index < symbols.size(); ++index) ++tallies[index % 4][symbols[index]];
  std::array<std::uint32_t, symbol_count> counts{};
  std::vector<std::uint8_t> present;
  for (std::size_t symbol = 0; symbol < symbol_count; ++symbol) {
    for (const auto& tally : tallies) counts[symbol] += tally[symbol];
    if (counts[symbol] > 0) present.push_back(symbol);
  }
  std::ranges::stable_sort(present, std::greater(), [&](auto symbol) { return counts[symbol]; });

  Column column{position, std::move(symbols)};
  std::array<std::uint8_t, symbol_count> rank_of{};
  for (const std::uint8_t symbol : present) {
    rank_of[symbol] = column.counts.size();
    column.counts.push_back(counts[symbol]);
    column.repeated += counts[symbol] > 1;
  }
  for (std::uint8_t& symbol : column.ranks) symbol = rank_of[symbol];
  return column;
}

std::vector<std::uint32_t> fixed_point_terms(std::size_t sequences) {
  std::vector<std::uint32_t> terms(sequences + 1);
  for (std::size_t count = 2; count <= sequences; ++count) {
    const auto real = static_cast<double>(count);
    terms[count] = std::llround(real * std::log2(real) * 0x1p28 / static_cast<double>(sequences));
  }
  return terms;
}

}  // namespace

std::vector<std::vector<std::uint8_t>> transpose(const Alignment& alignment) {
  constexpr std::size_t cached_sequences = 128;
  const std::size_t width = alignment.columns;
  std::vector columns(width, std::vector<std::uint8_t>(alignment.sequences));
  for (std::size_t begin = 0; begin < alignment.sequences; begin += cached_sequences) {
    const std::size_t end = std::min(begin + cached_sequences, alignment.sequences);
    for (std::size_t column = 0; column < width; ++column) {
      const char* const from = alignment.symbols.data() + column;
      std::uint8_t* const to = columns[column].data();
      for (std::size_t sequence = begin; sequence < end; ++sequence) {
        to[sequence] = from[sequence * width];
      }
    }
  }
  return columns;
}

RankedAlignment rank_columns(const Alignment& alignment) {
  RankedAlignment ranked{alignment.sequences, fixed_point_terms(alignment.sequences)};
  for (auto& symbols : transpose(alignment)) {
    ranked.columns.push_back(rank_column(ranked.columns.size(), std::move(symbols)));
  }
  // With few sequences, a vector costs as much as its column with the most symbols. With many, a
  // pair costs the earlier column's sequences outside its commonest symbol, times the later
  // column's symbols.
  const bool few = alignment.sequences < 128;
  std::ranges::sort(ranked.columns, {}, [&](const Column& column) {
    const std::size_t walked = alignment.sequences - column.counts[0];
    return std::tuple(few ? column.repeated : walked / column.repeated, walked, column.position);
  });
  return ranked;
}

}  // namespace ocltune::mi
