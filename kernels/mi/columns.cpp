#include "ocltune/kernels/mi/columns.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <tuple>

#include "ocltune/kernels/mi/square_transpose.hpp"
#include "ocltune/kernels/mi/threads.hpp"

namespace ocltune::mi {
namespace {

using Symbols = std::span<const std::uint8_t>;
constexpr std::size_t strip_width = 16;

/// Writes the columns from `first` on, up to `strip_width` of them, one after another.
void transpose_strip(const Alignment& alignment, std::size_t first, std::uint8_t* to) {
  const std::size_t width = alignment.columns;
  const std::size_t depth = alignment.sequences;
  const std::size_t columns = std::min(strip_width, width - first);
  const char* const from = alignment.symbols.data() + first;
  const std::size_t readable = alignment.symbols.size() - first;
  std::size_t sequence = 0;
  // A narrow strip reads on into the next sequence, so its squares must end before the last ones.
  for (; sequence + strip_width <= depth &&
         (sequence + strip_width - 1) * width + strip_width <= readable;
       sequence += strip_width) {
    std::array<Bytes16, strip_width> square;
#pragma GCC unroll 16
    for (std::size_t row = 0; row < strip_width; ++row) {
      std::memcpy(&square[row], from + (sequence + row) * width, strip_width);
    }
    transpose_square(square);
    for (std::size_t column = 0; column < columns; ++column) {
      std::memcpy(to + column * depth + sequence, &square[column], strip_width);
    }
  }
  for (std::size_t column = 0; column < columns; ++column) {
    for (std::size_t rest = sequence; rest < depth; ++rest) {
      to[column * depth + rest] = from[rest * width + column];
    }
  }
}

std::array<std::uint32_t, symbol_count> count_symbols(Symbols symbols) {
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
  // A count and its symbol share a word, so that no two are equal.
  constexpr std::int32_t radix = 32;
  std::array<std::int32_t, radix> keys{};
  std::size_t distinct = 0;
  for (std::int32_t symbol = 0; symbol < std::ssize(counts); ++symbol) {
    keys[distinct] = static_cast<std::int32_t>(counts[symbol]) * radix + symbol;
    distinct += counts[symbol] > 0;
  }
  Column column{.position = position, .symbols = symbols};
  column.counts.resize(distinct);
  for (const std::int32_t key : std::span(keys).first(distinct)) {
    // Counting has no branches to mispredict, as a sort of so few would have.
    std::uint32_t rank = 0;
    for (const std::int32_t other : keys) rank += other > key;
    column.rank_of[key % radix] = rank;
    column.counts[rank] = key / radix;
    column.repeated += key / radix > 1;
  }
  return column;
}

Words fixed_point_terms(std::size_t sequences) {
  Words terms(sequences + 1, 0);
  for (std::size_t count = 2; count <= sequences; ++count) {
    const auto real = static_cast<double>(count);
    terms[count] = std::llround(real * std::log2(real) * 0x1p28 / static_cast<double>(sequences));
  }
  return terms;
}

}  // namespace

std::vector<std::uint8_t> transpose(const Alignment& alignment) {
  std::vector<std::uint8_t> columns(alignment.symbols.size());
  for (std::size_t first = 0; first < alignment.columns; first += strip_width) {
    transpose_strip(alignment, first, &columns[first * alignment.sequences]);
  }
  return columns;
}

RankedAlignment rank_columns(const Alignment& alignment) {
  RankedAlignment ranked{alignment.sequences};
  ranked.symbols = std::make_unique_for_overwrite<std::uint8_t[]>(alignment.symbols.size());
  std::vector<Column> columns(alignment.columns);
  const std::size_t strips = (alignment.columns + strip_width - 1) / strip_width;
  in_parallel(1 + strips, (alignment.sequences + 400) * alignment.columns, [&](std::size_t job) {
    if (job == 0) {
      ranked.terms = fixed_point_terms(alignment.sequences);
      return;
    }
    const std::size_t first = (job - 1) * strip_width;
    const auto symbols_of = [&](std::size_t at) { return &ranked.symbols[at * ranked.sequences]; };
    transpose_strip(alignment, first, symbols_of(first));
    for (std::size_t at = first; at < std::min(first + strip_width, columns.size()); ++at) {
      columns[at] = rank_column(at, {symbols_of(at), ranked.sequences});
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
