#include "ocltune/kernels/mi/reference.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "ocltune/kernels/mi/columns.hpp"

namespace ocltune::mi {

PlainLoop::PlainLoop(const Alignment& alignment) {
  const std::vector<std::uint8_t> all = transpose(alignment);
  for (std::size_t first = 0; first < all.size(); first += alignment.sequences) {
    columns_.emplace_back(all.data() + first, all.data() + first + alignment.sequences);
  }
  std::array<bool, symbol_count> used{};
  for (const unsigned char symbol : alignment.symbols) used[symbol] = true;
  std::array<std::uint8_t, symbol_count> numbers{};
  for (std::size_t symbol = 0; symbol < symbol_count; ++symbol) {
    if (used[symbol]) numbers[symbol] = alphabet_++;
  }
  for (auto& column : columns_) {
    auto& frequencies = frequencies_.emplace_back(alphabet_);
    for (std::uint8_t& symbol : column) {
      symbol = numbers[symbol];
      ++frequencies[symbol];
    }
    for (double& frequency : frequencies) frequency /= static_cast<double>(column.size());
  }
}

double PlainLoop::entry(std::size_t row, std::size_t column) const {
  const std::vector<std::uint8_t>& xs = columns_[row];
  const std::vector<std::uint8_t>& ys = columns_[column];
  std::array<std::uint32_t, symbol_count * symbol_count> counts;
  std::fill_n(counts.begin(), alphabet_ * alphabet_, 0);
  for (std::size_t sequence = 0; sequence < xs.size(); ++sequence) {
    ++counts[xs[sequence] * alphabet_ + ys[sequence]];
  }
  const double share = 1 / static_cast<double>(xs.size());
  double bits = 0;
  for (std::size_t x = 0; x < alphabet_; ++x) {
    for (std::size_t y = 0; y < alphabet_; ++y) {
      if (counts[x * alphabet_ + y] == 0) continue;
      const double joint = counts[x * alphabet_ + y] * share;
      bits += joint * std::log2(joint / (frequencies_[row][x] * frequencies_[column][y]));
    }
  }
  return bits;
}

std::vector<double> PlainLoop::triangle() const {
  const std::size_t size = columns_.size();
  std::vector<double> entries;
  entries.reserve(size * (size + 1) / 2);
  for (std::size_t row = 0; row < size; ++row) {
    for (std::size_t column = row; column < size; ++column) entries.push_back(entry(row, column));
  }
  return entries;
}

}  // namespace ocltune::mi
