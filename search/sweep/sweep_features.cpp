#include "ocltune/search/sweep/sweep_features.hpp"

#include <algorithm>
#include <cmath>

#include "ocltune/models/features.hpp"

namespace ocltune {
namespace {

/// With more lengths than this, their pairs would crowd out the other features.
constexpr std::size_t most_lengths_paired = 12;

/// How much work is added by rounding the extent up to whole tiles, as a logarithm.
double padding(double extent, double tile) {
  return std::log2(std::ceil(extent / tile) * tile / extent);
}

template <typename Describe>
FeatureMatrix rows_of(const std::vector<Point>& points, Describe describe) {
  FeatureMatrix rows(0);
  std::vector<float> row;
  for (const Point& point : points) {
    row.clear();
    describe(point, [&](double value) { row.push_back(static_cast<float>(value)); });
    if (rows.size() == 0) rows = FeatureMatrix(row.size());
    rows.push_back(row);
  }
  return rows;
}

}  // namespace

SweepFeatures::SweepFeatures(const std::vector<Parameter>& parameters, std::size_t size_count) {
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    if (parameters[index].values.size() < 2) continue;
    varying_.push_back(index);
    const std::vector<double> numbers = numbers_of(parameters[index]);
    const bool is_length = !numbers.empty() && std::ranges::min(numbers) >= 1;
    if (is_length) lengths_.push_back({index, numbers, std::log(std::ranges::max(numbers))});
    process_features_.push_back({.categorical = true, .weight = is_length ? 0.1 : 0.5});
  }
  const auto add = [&](std::size_t count, const Feature& feature) {
    process_features_.insert(process_features_.end(), count, feature);
  };
  add(lengths_.size(), {.weight = 1, .slope_variance = 0.3});
  add(size_count, {.weight = 0.3});
  add(size_count * lengths_.size(), {.weight = 0.2, .slope_variance = 0.5});
}

std::vector<double> SweepFeatures::lengths_of(const Point& point) const {
  std::vector<double> values;
  for (const Length& length : lengths_) values.push_back(length.values[point[length.parameter]]);
  return values;
}

FeatureMatrix SweepFeatures::for_trees(const std::vector<Point>& points,
                                       const Extents& extents) const {
  return rows_of(points, [&](const Point& point, auto add) {
    for (const std::size_t parameter : varying_) add(point[parameter]);
    for (const double extent : extents) add(std::log2(extent));
    const std::vector<double> lengths = lengths_of(point);
    for (std::size_t first = 0; first < lengths.size(); ++first) {
      for (const double extent : extents) {
        add(std::log2(lengths[first] / extent));
        add(padding(extent, lengths[first]));
      }
      // A work-group's side times an item's tile is the side of the group's tile.
      for (std::size_t second = 0; second < first && lengths.size() <= most_lengths_paired;
           ++second) {
        const double tile = lengths[first] * lengths[second];
        add(std::log2(tile));
        for (const double extent : extents) add(padding(extent, tile));
      }
    }
    // A forest favours its last feature, which no feature here deserves.
    add(0);
  });
}

FeatureMatrix SweepFeatures::for_process(const std::vector<Point>& points,
                                         const Extents& extents) const {
  return rows_of(points, [&](const Point& point, auto add) {
    for (const std::size_t parameter : varying_) add(point[parameter]);
    const std::vector<double> lengths = lengths_of(point);
    for (std::size_t index = 0; index < lengths.size(); ++index) {
      add(std::log(lengths[index]) / lengths_[index].log_largest - 0.5);
    }
    for (const double extent : extents) add(std::log2(extent) / 10);
    for (const double extent : extents) {
      for (const double length : lengths) add(std::min(padding(extent, length) / 2, 1.0));
    }
  });
}

}  // namespace ocltune
