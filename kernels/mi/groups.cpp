#include "ocltune/kernels/mi/groups.hpp"

#include <algorithm>
#include <array>

#include "ocltune/kernels/mi/threads.hpp"

namespace ocltune::mi {
namespace {

/// Each place in a list depends on the one before. Listing several columns at once hides that wait.
constexpr std::size_t columns_at_once = 4;

/// Where each symbol of a column has its next member.
struct Cursors {
  std::array<std::uint32_t*, symbol_count> next;
  std::array<std::size_t, symbol_count> step;
  /// The commonest symbol's sequences all go here, which spares the loop a branch.
  std::uint32_t unlisted;

  /// `starts` has the first member of each of the column's groups.
  void start(const Column& column, std::span<const std::uint32_t> starts, std::uint32_t* members) {
    std::array<std::uint32_t*, symbol_count> by_rank{&unlisted};
    for (std::size_t rank = 1; rank < column.counts.size(); ++rank) {
      by_rank[rank] = rank <= starts.size() ? members + starts[rank - 1] : by_rank[rank - 1] + 1;
    }
    for (std::size_t symbol = 0; symbol < symbol_count; ++symbol) {
      next[symbol] = by_rank[column.rank_of[symbol]];
      step[symbol] = column.rank_of[symbol] > 0;
    }
  }
};

template <std::size_t Count>
void list_members(const Column* columns, Cursors* cursors, std::uint32_t stride) {
  std::array<const std::uint8_t*, Count> symbols;
  for (std::size_t at = 0; at < Count; ++at) symbols[at] = columns[at].symbols.data();
  const std::size_t sequences = columns->symbols.size();
  std::uint32_t member = 0;
  for (std::size_t sequence = 0; sequence < sequences; ++sequence, member += stride) {
    // The loads come first, as a processor may hold a load back until it knows where earlier
    // stores go.
    std::array<std::uint32_t*, Count> places;
#pragma GCC unroll 4
    for (std::size_t at = 0; at < Count; ++at) {
      const std::size_t symbol = symbols[at][sequence];
      places[at] = cursors[at].next[symbol];
      cursors[at].next[symbol] = places[at] + cursors[at].step[symbol];
    }
#pragma GCC unroll 4
    for (std::uint32_t* place : places) *place = member;
  }
}

}  // namespace

Arrays groups(const Panel& panel, std::size_t unit, std::size_t stride) {
  Words first_group{0};
  Words first_member{0};
  for (const Column& column : panel.columns) {
    const std::size_t first_single = std::max<std::size_t>(column.repeated, 1);
    for (std::size_t rank = 1; rank <= first_single; ++rank) {
      const std::size_t size =
          rank < first_single ? column.counts[rank] : column.counts.size() - first_single;
      first_member.push_back(first_member.back() + ceil_div(size, unit) * unit);
    }
    first_group.push_back(first_member.size() - 1);
  }
  Words members(first_member.back());
  const std::size_t jobs = ceil_div(panel.columns.size(), columns_at_once);
  in_parallel(jobs, panel.residues(), [&](std::size_t job) {
    const std::size_t first = job * columns_at_once;
    const std::size_t count = std::min(columns_at_once, panel.columns.size() - first);
    std::fill(members.data() + first_member[first_group[first]],
              members.data() + first_member[first_group[first + count]],
              panel.alignment.sequences * stride);
    const Column* const columns = &panel.columns[first];
    std::array<Cursors, columns_at_once> cursors;
    for (std::size_t at = 0; at < count; ++at) {
      const std::uint32_t* const own = &first_group[first + at];
      cursors[at].start(columns[at], {&first_member[own[0]], own[1] - own[0]}, members.data());
    }
    if (count == columns_at_once) {
      list_members<columns_at_once>(columns, cursors.data(), stride);
      return;
    }
    for (std::size_t at = 0; at < count; ++at) list_members<1>(columns + at, &cursors[at], stride);
  });
  return take(first_group, first_member, members);
}

}  // namespace ocltune::mi
