#include "ocltune/search/sequence_strategy.hpp"

#include <algorithm>
#include <unordered_map>

namespace ocltune {
namespace {

/// Space::for_each cannot resume, so each refill walks twice as far as the one before.
struct Walk {
  Space space;
  PointList points{0};
  std::size_t skipped = 0;
  std::size_t next = 0;
  bool reached_end = false;

  std::optional<Point> operator()() {
    if (next == points.size() && !reached_end) refill();
    if (next == points.size()) return std::nullopt;
    return points[next++];
  }

  void refill() {
    skipped += points.size();
    points = PointList(space.parameters().size());
    next = 0;
    const std::size_t wanted = std::max<std::size_t>(skipped, 256);
    std::size_t seen = 0;
    space.for_each([&](const Point& point) {
      if (seen++ >= skipped) points.push_back(point);
      return points.size() < wanted;
    });
    reached_end = points.size() < wanted;
  }
};

/// A Fisher-Yates shuffle that stores only the places it has disturbed.
struct ListShuffle {
  Space space;
  Random random;
  std::size_t left = space.listing()->size();
  std::unordered_map<std::size_t, std::size_t> moved;

  std::optional<Point> operator()() {
    if (left == 0) return std::nullopt;
    const std::size_t place = random() % left;
    const std::size_t index = at(place);
    moved[place] = at(--left);
    return (*space.listing())[index];
  }

  std::size_t at(std::size_t place) const {
    const auto found = moved.find(place);
    return found == moved.end() ? place : found->second;
  }
};

/// Samples until only repeats come, and then walks the space for what sampling missed.
struct Sampling {
  Space space;
  Random random;
  Walk rest{space};
  std::unordered_set<Point, PointHash> seen;
  int repeats = 0;

  std::optional<Point> operator()() {
    for (; repeats < 100; ++repeats) {
      Point point = space.sample(random);
      if (!seen.insert(point).second) continue;
      repeats = 0;
      return point;
    }
    return rest();
  }
};

}  // namespace

PointSequence ordered_points(const Space& space) { return Walk{space}; }

PointSequence shuffled_points(const Space& space, std::uint64_t seed) {
  if (space.listing() != nullptr) return ListShuffle{space, Random(seed)};
  return Sampling{space, Random(seed)};
}

std::vector<Point> SequenceStrategy::ask(std::size_t count) {
  std::vector<Point> points;
  while (points.size() < count) {
    std::optional<Point> point = withdrawn_.empty() ? next_() : withdrawn_.front();
    if (!withdrawn_.empty()) withdrawn_.pop_front();
    if (!point) break;
    if (taken_.insert(*point).second) points.push_back(std::move(*point));
  }
  return points;
}

void SequenceStrategy::tell(const Observation& observation) {
  taken_.insert(observation.point);
  told_.insert(observation.point);
}

void SequenceStrategy::withdraw(const Point& point) {
  if (!told_.contains(point) && taken_.erase(point) > 0) withdrawn_.push_back(point);
}

}  // namespace ocltune
