#include "ocltune/kernels/mi/layouts.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "ocltune/kernels/mi/groups.hpp"
#include "ocltune/kernels/mi/threads.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::mi {
namespace {

Arrays ranks(const Panel& panel, std::size_t /*width*/) {
  const std::size_t sequences = panel.alignment.sequences;
  Words distinct;
  Words bytes(ceil_div(panel.columns.size() * sequences, 4), 0);
  for (const Column& column : panel.columns) distinct.push_back(column.counts.size());
  in_parallel(panel.columns.size(), panel.residues(), [&](std::size_t index) {
    const Column& column = panel.columns[index];
    std::ranges::transform(
        column.symbols, reinterpret_cast<std::uint8_t*>(bytes.data()) + index * sequences,
        [rank_of = column.rank_of](std::uint8_t symbol) { return rank_of[symbol]; });
  });
  return take(distinct, bytes);
}

Arrays bit_planes(const Panel& panel, std::size_t /*width*/) {
  const std::size_t words = ceil_div(panel.alignment.sequences, 32);
  Words first_feature{0};
  Words column_of;
  for (const Column& column : panel.columns) {
    column_of.resize(column_of.size() + column.repeated, first_feature.size() - 1);
    first_feature.push_back(column_of.size());
  }
  Words planes(column_of.size() * words, 0);
  in_parallel(panel.columns.size(), panel.residues(), [&](std::size_t index) {
    const Column& column = panel.columns[index];
    for (std::size_t sequence = 0; sequence < column.symbols.size(); ++sequence) {
      const std::size_t rank = column.rank_at(sequence);
      if (rank >= column.repeated) continue;
      planes[(first_feature[index] + rank) * words + sequence / 32] |= 1U << sequence % 32;
    }
  });
  return take(first_feature, column_of, planes);
}

/// For each sequence, the words of its mask of earlier sequences with the same symbol.
Words earlier_masks(const Column& column) {
  const std::size_t words = ceil_div(column.symbols.size(), 32);
  Words seen(column.counts.size() * words, 0);
  Words masks(column.symbols.size() * words);
  for (std::size_t sequence = 0; sequence < column.symbols.size(); ++sequence) {
    std::uint32_t* const mask = &seen[column.rank_at(sequence) * words];
    for (std::size_t word = 0; word < words; ++word) masks[sequence * words + word] = mask[word];
    mask[sequence / 32] |= 1U << sequence % 32;
  }
  return masks;
}

Arrays masks_as_rows(const Panel& panel, std::size_t /*width*/) {
  const Words& terms = panel.alignment.terms;
  Words steps(std::max<std::size_t>(terms.size(), 4), 0);
  for (std::size_t count = 1; count < terms.size(); ++count) {
    steps[count - 1] = terms[count] - terms[count - 1];
  }
  Words earlier;
  Words masks;
  for (const Column& column : panel.columns) {
    std::array<std::uint32_t, symbol_count> seen{};
    for (const std::uint8_t symbol : column.symbols) earlier.push_back(seen[symbol]++);
    const Words own = earlier_masks(column);
    masks.insert(masks.end(), own.begin(), own.end());
  }
  return take(steps, earlier, masks);
}

Arrays masks_as_columns(const Panel& panel, std::size_t /*width*/) {
  Words masks;
  for (std::size_t index = 0; index < panel.columns.size(); ++index) {
    const Words own = earlier_masks(panel.columns[index]);
    masks.resize(own.size() * panel.pitch(), 0);
    for (std::size_t word = 0; word < own.size(); ++word) {
      masks[word * panel.pitch() + index] = own[word];
    }
  }
  return take(masks);
}

Arrays bytes_as_rows(const Panel& panel, std::size_t /*width*/) {
  Arrays arrays = groups(panel, 1, 1);
  Words& commonest_count = arrays.emplace_back();
  for (const Column& column : panel.columns) commonest_count.push_back(column.counts[0]);
  return arrays;
}

Arrays bytes_as_columns(const Panel& panel, std::size_t width) {
  const std::size_t sequences = panel.alignment.sequences;
  Words first_symbol{0};
  Words largest_count;
  Words totals;
  Words flags;
  for (std::size_t begin = 0; begin < panel.columns.size(); begin += 4 * width) {
    const auto tile =
        panel.columns.subspan(begin, std::min(4 * width, panel.columns.size() - begin));
    const std::size_t first = first_symbol.back();
    first_symbol.push_back(first + std::ranges::max_element(tile, {}, &Column::repeated)->repeated);
    largest_count.resize(first_symbol.back(), 0);
    totals.resize(first_symbol.back() * width, 0);
    flags.resize(first_symbol.back() * sequences * width, 0);
    for (std::size_t index = 0; index < tile.size(); ++index) {
      const std::size_t lane = index % width;
      const std::uint32_t flag = 1U << index / width * 8;
      const Column& column = tile[index];
      for (std::size_t rank = 0; rank < column.repeated; ++rank) {
        totals[(first + rank) * width + lane] += flag * column.counts[rank];
        largest_count[first + rank] = std::max(largest_count[first + rank], column.counts[rank]);
      }
      if (column.repeated == 0) continue;
      for (std::size_t sequence = 0; sequence < sequences; ++sequence) {
        // A symbol that occurs once adds nothing, at a place that exists.
        const std::size_t rank = column.rank_at(sequence);
        const bool is_repeated = rank < column.repeated;
        flags[((first + rank * is_repeated) * sequences + sequence) * width + lane] +=
            flag * is_repeated;
      }
    }
  }
  return take(first_symbol, largest_count, totals, flags);
}

/// Sets the bits of one column, whose features start at `first_feature` of the tile, in the rows
/// of the sequences that have these symbols.
void set_feature_bits(const Column& column, std::span<const std::uint8_t> symbols,
                      std::size_t first_feature, std::size_t width, std::uint32_t* rows) {
  const std::size_t row_bytes = 4 * width;
  std::array<std::uint8_t, symbol_count> byte{};
  std::array<std::uint8_t, symbol_count> bit{};
  for (std::size_t symbol = 0; symbol < symbol_count; ++symbol) {
    if (column.rank_of[symbol] >= column.repeated) continue;
    const std::size_t feature = first_feature + column.rank_of[symbol];
    // The width is a power of two.
    byte[symbol] = feature & (row_bytes - 1);
    bit[symbol] = 1U << (feature >> std::countr_zero(row_bytes));
  }
  auto* row = reinterpret_cast<unsigned char*>(rows);
#pragma GCC unroll 4
  for (const std::uint8_t symbol : symbols) {
    row[byte[symbol]] |= bit[symbol];
    row += row_bytes;
  }
}

/// Tiles hold whole columns. They are filled from the end, so that the one left part empty is the
/// first, which the fewest rows meet.
Words tile_boundaries(const Panel& panel, std::size_t tile_features) {
  Words boundaries;
  std::size_t room = 0;
  for (std::size_t end = panel.columns.size(); end > 0; --end) {
    const std::size_t features = panel.columns[end - 1].repeated;
    if (boundaries.empty() || features > room) {
      boundaries.push_back(end);
      room = tile_features;
    }
    room -= features;
  }
  boundaries.push_back(0);
  std::ranges::reverse(boundaries);
  return boundaries;
}

Arrays carry_save_as_columns(const Panel& panel, std::size_t width) {
  const std::size_t tile_features = 32 * width;
  Words first_column = tile_boundaries(panel, tile_features);
  const std::size_t tiles = first_column.size() - 1;
  const std::size_t tile_words = (panel.alignment.sequences + 1) * width;
  Words feature_end;
  Words totals(tiles * tile_features, 0);
  Words bits(tiles * tile_words);
  for (std::size_t tile = 0; tile < tiles; ++tile) {
    std::size_t feature = 0;
    for (std::size_t index = first_column[tile]; index < first_column[tile + 1]; ++index) {
      const Column& column = panel.columns[index];
      std::copy_n(column.counts.data(), column.repeated,
                  totals.data() + tile * tile_features + feature);
      feature += column.repeated;
      feature_end.push_back(feature);
    }
  }
  // The rows of this many sequences stay in the nearest cache while each column sets its bits.
  const std::size_t run = 4096 / width;
  const std::size_t sequences = panel.alignment.sequences;
  in_parallel(tiles * ceil_div(sequences, run), panel.residues(), [&](std::size_t job) {
    const std::size_t tile = job % tiles;
    const std::size_t begin = job / tiles * run;
    const std::size_t count = std::min(run, sequences - begin);
    std::uint32_t* const rows = &bits[tile * tile_words + begin * width];
    // The row after the last has no bits.
    std::fill_n(rows, (count + (begin + count == sequences)) * width, 0);
    for (std::size_t index = first_column[tile]; index < first_column[tile + 1]; ++index) {
      const Column& column = panel.columns[index];
      set_feature_bits(column, column.symbols.subspan(begin, count),
                       feature_end[index] - column.repeated, width, rows);
    }
  });
  return take(first_column, feature_end, totals, bits);
}

Arrays carry_save_as_rows(const Panel& panel, std::size_t width) {
  constexpr std::size_t radix = 241;  // MAX_RUN + 1 in carry_save.cl
  const Words& terms = panel.alignment.terms;
  const std::size_t counts = std::min(radix, terms.size());
  Arrays arrays = groups(panel, 16, width / 2);
  Words& paired_terms = arrays.emplace_back(radix * counts, 0);
  for (std::size_t high = 0; high < counts; ++high) {
    for (std::size_t low = 0; low < counts; ++low) {
      paired_terms[low + radix * high] = terms[low] + terms[high];
    }
  }
  return arrays;
}

}  // namespace

Layout layout_of(std::string_view variant) {
  if (variant == "entry" || variant == "histogram") return {ranks, ranks};
  if (variant == "planes") return {bit_planes, bit_planes};
  if (variant == "masks") return {masks_as_rows, masks_as_columns};
  if (variant == "bytes") return {bytes_as_rows, bytes_as_columns};
  if (variant == "carry_save") return {carry_save_as_rows, carry_save_as_columns};
  throw unknown_name("variant", variant,
                     {"entry", "histogram", "planes", "masks", "bytes", "carry_save"});
}

Words marginal_sums(const Panel& panel) {
  Words sums(panel.pitch(), 0);
  for (std::size_t index = 0; index < panel.columns.size(); ++index) {
    for (const std::uint32_t count : panel.columns[index].counts) {
      sums[index] += panel.alignment.terms[count];
    }
  }
  return sums;
}

}  // namespace ocltune::mi
