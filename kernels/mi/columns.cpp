#include "ocltune/kernels/mi/columns.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <tuple>

#include "ocltune/kernels/mi/square_transpose.hpp"
#include "ocltune/kernels/mi/threads.hpp"

namespace ocltune::mi {
namespace {

using Symbols = std::vector<std::uint8_t>;
constexpr std::size_t strip_width = 16;

/// The columns from `first` on, up to `strip_width` of them.
std::vector<Symbols> transpose_strip(const Alignment& alignment, std::size_t first) {
  const std::size_t width = alignment.columns;
  std::vector columns(std::min(strip_width, width - first), Symbols(alignment.sequences));
  const char* const from = alignment.symbols.data() + first;
  std::size_t sequence = 0;
  // A narrow strip reads on into the next sequence, so its squares must end before the last ones.
  while (sequence + strip_width <= alignment.sequences &&
         (sequence + strip_width - 1) * width + first + strip_width <= alignment.symbols.size()) {
    std::array<Bytes16, strip_width> square;
    for (Bytes16& row : square) std::memcpy(&row, from + sequence++ * width, sizeof row);
    transpose_square(square);
    for (std::size_t column = 0; column < columns.size(); ++column) {
      std::memcpy(&columns[column][sequence - strip_width], &square[column], strip_width);
    }
  }
  for (std::size_t column = 0; column < columns.size(); ++column) {
    std::uint8_t* const to = columns[column].data();
    for (std::size_t rest = sequence; rest < alignment.sequences; ++rest) {
      to[rest] = from[rest * width + column];
    }
  }
  return columns;
}

std::array<std::uint32_t, symbol_count> count_symbols(const Symbols& symbols) {
  // Four tallies, so that a run of one symbol does not wait on one counter.
  std::array<std::array<std::uint32_t, symbol_count>, 4> tallies{};
  std::size_t index = 0;
  for (; index + 4 <= symbols.size(); index += 4) {
#pragma GCC unroll 4
    for (std::size_t next = 0; next < 4; ++next) ++tallies[next][symbols[index + next]];
  }
  for (; index < symbols.size(); ++index) ++tallies[0][symbols[index]];
  for (std::size_t symbol = 0; symbol < symbol_count; ++symbol) {
    tallies[0][symbol] += tallies[1][symbol] + tallies[2][symbol] + tallies[3][symbol];
  }
  return tallies[0];
}

Column rank_column(std::size_t position, Symbols symbols) {
  const std::array<std::uint32_t, symbol_count> counts = count_symbols(symbols);
  // A count and its symbol share a word, so that one sort orders both.
  constexpr std::uint32_t radix = 32;
  Column column{position, std::move(symbols)};
  column.counts.reserve(symbol_count);
  for (std::uint32_t symbol = 0; symbol < symbol_count; ++symbol) {
    if (counts[symbol] > 0) column.counts.push_back(counts[symbol] * radix + symbol);
  }
  std::ranges::sort(column.counts, std::greater());
  for (std::size_t rank = 0; rank < column.counts.size(); ++rank) {
    column.rank_of[column.counts[rank] % radix] = rank;
    column.counts[rank] /= radix;
    column.repeated += column.counts[rank] > 1;
  }
  return column;
}

Words fixed_point_terms(std::size_t sequences) {
  Words terms(sequences + 1);
  for (std::size_t count = 2; count <= sequences; ++count) {
    const auto real = static_cast<double>(count);
    terms[count] = std::llround(real * std::log2(real) * 0x1p28 / static_cast<double>(sequences));
  }
  return terms;
}

}  // namespace

std::vector<Symbols> transpose(const Alignment& alignment) {
  std::vector<Symbols> columns;
  while (columns.size() < alignment.columns) {
    std::ranges::move(transpose_strip(alignment, columns.size()), std::back_inserter(columns));
  }
  return columns;
}

RankedAlignment rank_columns(const Alignment& alignment) {
  RankedAlignment ranked{alignment.sequences};
  std::vector<Column> columns(alignment.columns);
  const std::size_t strips = (alignment.columns + strip_width - 1) / strip_width;
  in_parallel(1 + strips, (alignment.sequences + 400) * alignment.columns, [&](std::size_t job) {
    if (job == 0) {
      ranked.terms = fixed_point_terms(alignment.sequences);
      return;
    }
    std::size_t position = (job - 1) * strip_width;
    for (Symbols& symbols : transpose_strip(alignment, position)) {
      columns[position] = rank_column(position, std::move(symbols));
      ++position;
    }
  });
  // With few sequences, a vector costs as much as its column with the most symbols. With many, a
  // pair costs the earlier column's sequences outside its commonest symbol, times the later
  // column's symbols.
  const bool few = alignment.sequences < 128;
  std::vector<std::tuple<std::size_t, std::size_t, std::size_t>> order;
  for (const Column& column : columns) {
    const std::size_t walked = alignment.sequences - column.counts[0];
    order.emplace_back(few ? column.repeated : walked / column.repeated, walked, column.position);
  }
  std::ranges::sort(order);
  ranked.columns.reserve(order.size());
  for (const auto& [cost, walked, position] : order) {
    ranked.columns.push_back(std::move(columns[position]));
  }
  return ranked;
}

}  // namespace ocltune::mi
