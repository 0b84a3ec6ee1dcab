#include <algorithm>
#include <bit>

#include "ocltune/space/error.hpp"
#include "ocltune/space/point_set.hpp"

namespace ocltune {
namespace {

class ListedPoints final : public PointSet {
 public:
  ListedPoints(std::vector<Parameter> parameters, const PointList& points)
      : parameters_(std::move(parameters)),
        points_(parameters_.size()),
        slots_(std::bit_ceil(2 * points.size() + 1)) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      std::uint32_t& slot = slots_[slot_of(points.levels(i))];
      if (slot != 0) continue;
      points_.push_back(points.levels(i));
      slot = static_cast<std::uint32_t>(points_.size());
    }
  }

  const std::vector<Parameter>& parameters() const override { return parameters_; }
  bool contains(const Point& point) const override { return slots_[slot_of(point)] != 0; }
  Point canonical(Point point) const override { return point; }
  const PointList* listing() const override { return &points_; }
  SpaceCount count() const override { return {.valid = static_cast<double>(points_.size())}; }

  Point sample(Random& random) const override {
    if (points_.size() == 0) throw Error("there is no configuration to choose from");
    return points_[random_index(random, points_.size())];
  }

  void for_each(const std::function<bool(const Point&)>& visit) const override {
    visit_each(points_, visit);
  }

  std::vector<Point> neighbours(const Point& point) const override {
    std::vector<Point> found;
    for (std::size_t i = 0; i < point.size(); ++i) {
      for_other_levels(point, i, parameters_[i].values.size(), [&](const Point& other) {
        if (contains(other)) found.push_back(other);
      });
    }
    return found;
  }

 private:
  /// Where the point is, or would go.
  std::size_t slot_of(std::span<const Level> point) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = PointHash()(point) & mask;
    while (slots_[slot] != 0 && !std::ranges::equal(points_.levels(slots_[slot] - 1), point)) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  std::vector<Parameter> parameters_;
  PointList points_;
  /// A hash table of positions in `points_`, counted from 1, so that no point is stored twice.
  std::vector<std::uint32_t> slots_;
};

}  // namespace

std::shared_ptr<const PointSet> listed_points(std::vector<Parameter> parameters,
                                              const PointList& points) {
  return std::make_shared<ListedPoints>(std::move(parameters), points);
}

}  // namespace ocltune
