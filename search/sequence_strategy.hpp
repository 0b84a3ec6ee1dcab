#pragma once

#include <deque>
#include <optional>
#include <unordered_set>

#include "ocltune/search/strategy.hpp"

namespace ocltune {

/// Gives every valid point at least once, and then nothing.
using PointSequence = std::function<std::optional<Point>()>;

/// Both take constant time a point, on average, in a space of any size.
PointSequence ordered_points(const Space& space);
PointSequence shuffled_points(const Space& space, std::uint64_t seed);

/// Follows a sequence, skipping the points that are told or in flight.
class SequenceStrategy : public Strategy {
 public:
  explicit SequenceStrategy(PointSequence next) : next_(std::move(next)) {}

  std::vector<Point> ask(std::size_t count) override;
  void claim(const Point& point) override { taken_.insert(point); }
  void tell(const Observation& observation) override;
  void withdraw(const Point& point) override;

  bool is_taken(const Point& point) const { return taken_.contains(point); }

 private:
  PointSequence next_;
  std::unordered_set<Point, PointHash> taken_;
  std::unordered_set<Point, PointHash> told_;
  std::deque<Point> withdrawn_;
};

}  // namespace ocltune
