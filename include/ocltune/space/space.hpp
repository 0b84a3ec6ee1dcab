#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "ocltune/space/space_spec.hpp"

namespace ocltune {

/// An index into a parameter's values. Levels live in memory only.
using Level = std::uint16_t;
/// A level for each parameter.
using Point = std::vector<Level>;
using Random = std::mt19937_64;

constexpr std::size_t max_parameters = 256;
constexpr std::size_t max_levels = 65535;

struct PointHash {
  std::size_t operator()(std::span<const Level> point) const;
  std::size_t operator()(const Point& point) const;
};

struct Parameter {
  std::string name;
  std::vector<Value> values;
};

/// Points stored end to end, as a space can list millions.
class PointList {
 public:
  explicit PointList(std::size_t width) : width_(width) {}
  std::size_t size() const { return size_; }
  std::span<const Level> levels(std::size_t index) const {
    return {levels_.data() + index * width_, width_};
  }
  Point operator[](std::size_t index) const { return {levels(index).begin(), levels(index).end()}; }
  void reserve(std::size_t points) { levels_.reserve(points * width_); }
  void push_back(std::span<const Level> point) {
    levels_.insert(levels_.end(), point.begin(), point.end());
    ++size_;
  }

 private:
  std::size_t width_;
  std::size_t size_ = 0;
  std::vector<Level> levels_;
};

/// Real numbers, as a count can pass 2^64.
struct SpaceCount {
  double combinations = 0;
  double valid = 0;
  bool exact = true;
};

class PointSet;

/// The configurations that may be tried. Immutable and cheap to copy.
/// A valid point meets the constraints, and has level 0 wherever a parameter's `when` is false.
class Space {
 public:
  /// Throws Error for an unknown name, a bad list of values, or constraints that leave nothing.
  Space(const SpaceSpec& spec, const Scope& constants);
  /// The space that holds exactly these points, as a recording does. Repeats are dropped.
  Space(std::vector<Parameter> parameters, const PointList& points);

  const std::vector<Parameter>& parameters() const;
  Config config(const Point& point) const;
  /// Nothing if a parameter is missing, unknown or has an unlisted value. May be invalid.
  std::optional<Point> point(const Config& config) const;

  bool contains(const Point& point) const;
  /// Resets each parameter whose `when` is false.
  Point canonical(Point point) const;

  /// Every valid point, or null where there are too many to list. Computed once, on first use.
  const PointList* listing() const;
  SpaceCount count() const;
  /// A valid point: uniform where the space is listed, and found even where very few are valid.
  Point sample(Random& random) const;
  /// Calls `visit` with each valid point in order, until it returns false. Works at any size.
  void for_each(const std::function<bool(const Point&)>& visit) const;
  /// The valid points that differ in one parameter (and in those that it switches off).
  std::vector<Point> neighbours(const Point& point) const;

 private:
  std::shared_ptr<const PointSet> points_;
};

}  // namespace ocltune
