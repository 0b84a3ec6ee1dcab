#include "ocltune/runtime/checks/scales.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

namespace ocltune {
namespace {

/// One for each exponent of a double, and room to look ahead.
constexpr std::size_t bin_count = 2048 + 2;
/// Even one element stands apart if so many powers of two above it are empty.
constexpr std::size_t gap_bins = 9;
/// Fewer elements than this can be followed by a dip by chance.
constexpr std::size_t fewest_before_dip = 32;
/// From here on, a number is taken as a marker such as FLT_MAX, which would excuse anything.
constexpr double sentinel = 1e20;

constexpr std::size_t longest_stride = 16384;
constexpr std::size_t probes = 16;
constexpr std::size_t fewest_probes = 8;

using Counts = std::span<const std::size_t>;

std::size_t bin_of(double magnitude) { return std::bit_cast<std::uint64_t>(magnitude) >> 52; }

double middle_of(std::size_t bin) { return std::ldexp(1.4, static_cast<int>(bin) - 1023); }

/// The bin, from `begin` up to `end`, that holds the given quantile of those bins' elements.
std::size_t quantile(Counts counts, std::size_t begin, std::size_t end, double share) {
  const auto total = static_cast<double>(
      std::accumulate(&counts[begin], &counts[begin] + (end - begin), std::size_t{0}));
  std::size_t below = 0;
  for (std::size_t bin = begin; bin < end; ++bin) {
    below += counts[bin];
    if (below > 0 && static_cast<double>(below) >= share * total) return bin;
  }
  return begin;
}

/// The median, but less where the field's magnitudes spread widely.
double field_scale(Counts counts, std::size_t begin, std::size_t end) {
  const double median = middle_of(quantile(counts, begin, end, 0.5));
  return std::clamp(10 * middle_of(quantile(counts, begin, end, 0.1)), median / 100, median);
}

/// Numbers that are small by cancellation grow more common with each power of two, up to the bulk
/// of their field. So a field ends where the counts fall off.
std::size_t field_end(Counts counts, std::size_t begin) {
  const auto three_from = [&](std::size_t bin) {
    return counts[bin] + counts[bin + 1] + counts[bin + 2];
  };
  std::size_t peak = 0;
  std::size_t empty = 0;
  std::size_t bin = begin;
  for (; bin + 2 < counts.size() && empty < gap_bins; ++bin) {
    const bool is_dip = 4 * three_from(bin) <= peak && counts[bin] <= counts[bin + 1];
    if (is_dip && peak >= fewest_before_dip) break;
    peak = std::max(peak, three_from(bin));
    empty = counts[bin] == 0 ? empty + 1 : 0;
  }
  return bin;
}

}  // namespace

Scales::Scales(std::size_t count, Magnitude magnitude)
    : count_(count), magnitude_(std::move(magnitude)), scales_(bin_count) {
  std::vector<std::size_t> counts(bin_count);
  for (std::size_t index = 0; index < count_; ++index) {
    const double own = magnitude_(index);
    if (std::isnormal(own)) ++counts[bin_of(own)];
  }
  for (std::size_t bin = 0; bin < bin_count; ++bin) {
    if (counts[bin] == 0) continue;
    const std::size_t end = field_end(counts, bin);
    std::fill(&scales_[bin], &scales_[end], field_scale(counts, bin, end));
    bin = end - 1;
  }
  typical_ = scales_[quantile(counts, 0, bin_of(sentinel), 0.1)];
  central_ = scales_[quantile(counts, 0, bin_of(sentinel), 0.5)];
}

double Scales::of(std::size_t index) const {
  const double own = magnitude_(index);
  return std::isnormal(own) ? std::max(own, scales_[bin_of(own)]) : typical_;
}

std::optional<std::size_t> Scales::stride_below(std::size_t index, double limit) const {
  if (magnitude_(index) >= limit) return std::nullopt;
  for (std::size_t stride = 2; stride <= std::min(longest_stride, count_ / fewest_probes);
       ++stride) {
    // Nearly every stride fails at the next in line, which is the cheapest to read.
    if (index + stride < count_ && magnitude_(index + stride) >= limit) continue;
    const std::size_t in_line = count_ / stride;
    const std::size_t tried = std::min(probes, in_line);
    std::size_t small = 0;
    std::size_t probe = 0;
    for (; probe < tried; ++probe) {
      // Uneven steps keep the probes from following a longer period.
      const std::size_t step = in_line / tried;
      const std::size_t place = probe * in_line / tried + probe * probe % step;
      const double magnitude = magnitude_(index % stride + place * stride);
      if (magnitude >= limit) break;
      small += magnitude > 0 ? 1 : 0;
    }
    if (probe == tried && small >= fewest_probes) return stride;
  }
  return std::nullopt;
}

}  // namespace ocltune
