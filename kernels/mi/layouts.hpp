#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "ocltune/kernels/mi/columns.hpp"

namespace ocltune::mi {

constexpr std::size_t ceil_div(std::size_t count, std::size_t unit) {
  return (count + unit - 1) / unit;
}

/// Neighbouring columns of a ranked alignment. A launch pairs two panels.
struct Panel {
  const RankedAlignment& alignment;
  std::span<const Column> columns;

  std::size_t residues() const { return columns.size() * alignment.sequences; }
  /// The number of columns, padded so that the widest tile fits.
  std::size_t pitch() const { return ceil_div(columns.size(), 64) * 64; }
};

/// Arguments of a kernel, in its order.
using Arrays = std::vector<Words>;

/// Moves the parts, where a list of arrays would copy them.
template <typename... Parts>
Arrays take(Parts&... parts) {
  Arrays arrays;
  (arrays.push_back(std::move(parts)), ...);
  return arrays;
}

/// How a variant with vectors of `width` words wants a panel: as a block's rows, and as its
/// columns. Each takes time in proportion to the panel's residues. The variant's .cl file gives the
/// meaning of its arrays.
struct Layout {
  Arrays (*as_rows)(const Panel& panel, std::size_t width);
  Arrays (*as_columns)(const Panel& panel, std::size_t width);
};

/// Throws Error for an unknown variant.
Layout layout_of(std::string_view variant);

/// For each column, the sum of the terms of its counts; padded to the pitch.
Words marginal_sums(const Panel& panel);

}  // namespace ocltune::mi
