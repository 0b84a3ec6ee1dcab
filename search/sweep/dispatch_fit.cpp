#include "ocltune/search/sweep/dispatch_fit.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace ocltune {
namespace {

/// A further configuration or case must raise the mean speed by this much.
constexpr double least_gain = 0.0005;
/// No gain elsewhere makes up for sending a configuration where it fails.
constexpr double forbidden = -1000;

using Members = std::vector<const ShapeSpeeds*>;

double gain_at(const ShapeSpeeds& shape, std::size_t point) {
  return shape.speeds[point] < 0 ? forbidden : shape.shape.weight * shape.speeds[point];
}

/// Each shape takes the best of the kept points.
double total_gain(const Members& shapes, const std::vector<std::size_t>& kept) {
  double total = 0;
  for (const ShapeSpeeds* shape : shapes) {
    double best = forbidden;
    for (const std::size_t point : kept) best = std::max(best, gain_at(*shape, point));
    total += best;
  }
  return total;
}

/// Adds the most useful point again and again. After each, the earlier ones may be exchanged, as
/// the compromise that served everywhere is no longer needed.
std::vector<std::size_t> points_to_keep(const Members& shapes, std::size_t most, double step) {
  const std::size_t count = shapes.front()->speeds.size();
  std::vector<std::size_t> kept;
  const auto improve = [&](std::size_t place) {
    std::pair best(total_gain(shapes, kept), kept[place]);
    for (kept[place] = 0; kept[place] < count; ++kept[place]) {
      if (const double gain = total_gain(shapes, kept); gain > best.first)
        best = {gain, kept[place]};
    }
    kept[place] = best.second;
    return best.first;
  };
  double gain = -HUGE_VAL;
  while (kept.size() < most) {
    kept.push_back(0);
    if (improve(kept.size() - 1) < gain + step) {
      kept.pop_back();
      break;
    }
    for (std::size_t place = 0; place < kept.size(); ++place) gain = improve(place);
  }
  return kept;
}

/// Halfway on a scale of ratios, and whole where there is a whole number between them.
double threshold_between(double below, double above) {
  const double middle = below > 0 ? std::sqrt(below * above) : above / 2;
  return std::ceil(middle) <= above ? std::ceil(middle) : middle;
}

class TreeFitter {
 public:
  TreeFitter(const std::vector<Point>& points, std::vector<std::size_t> kept, double step)
      : points_(points), kept_(std::move(kept)), step_(step) {}

  /// The subtree and its gain, less `step_` for each split. It grows in full before it is pruned,
  /// as a split may pay only together with those below it.
  std::pair<Dispatch::Node, double> grow(const Members& shapes) const {
    const auto [gain, point] = best_leaf(shapes);
    const std::pair leaf(Dispatch::Node{.point = points_[point]}, gain);
    if (total_gain(shapes, kept_) <= gain + step_) return leaf;
    Dispatch::Node node = best_split(shapes);
    if (node.size.empty()) return leaf;
    double split_gain = -step_;
    for (const Members& side : sides(shapes, node)) {
      auto [child, child_gain] = grow(side);
      node.children.push_back(std::move(child));
      split_gain += child_gain;
    }
    return split_gain > gain ? std::pair(std::move(node), split_gain) : leaf;
  }

 private:
  std::pair<double, std::size_t> best_leaf(const Members& shapes) const {
    std::pair best(-HUGE_VAL, kept_.front());
    for (const std::size_t point : kept_) {
      double gain = 0;
      for (const ShapeSpeeds* shape : shapes) gain += gain_at(*shape, point);
      if (gain > best.first) best = {gain, point};
    }
    return best;
  }

  static std::vector<Members> sides(const Members& shapes, const Dispatch::Node& node) {
    std::vector<Members> both(2);
    for (const ShapeSpeeds* shape : shapes) {
      both[shape->shape.sizes.at(node.size).number() < node.threshold ? 0 : 1].push_back(shape);
    }
    return both;
  }

  Dispatch::Node best_split(const Members& shapes) const {
    Dispatch::Node best;
    double best_gain = -HUGE_VAL;
    for (const std::string& name : names_of(shapes.front()->shape.sizes)) {
      std::set<double> values;
      for (const ShapeSpeeds* shape : shapes) values.insert(shape->shape.sizes.at(name).number());
      for (auto above = std::next(values.begin()); above != values.end(); ++above) {
        const Dispatch::Node split{name, threshold_between(*std::prev(above), *above)};
        const std::vector<Members> both = sides(shapes, split);
        const double gain = best_leaf(both[0]).first + best_leaf(both[1]).first;
        if (gain <= best_gain) continue;
        best_gain = gain;
        best = split;
      }
    }
    return best;
  }

  const std::vector<Point>& points_;
  std::vector<std::size_t> kept_;
  double step_;
};

}  // namespace

Dispatch fit_dispatch(const std::vector<Point>& points, const std::vector<ShapeSpeeds>& shapes,
                      std::size_t most_configs) {
  double total_weight = 0;
  for (const ShapeSpeeds& shape : shapes) total_weight += shape.shape.weight;
  std::vector<ShapeSpeeds> scaled = shapes;
  Members members;
  for (ShapeSpeeds& shape : scaled) {
    shape.shape.weight /= total_weight;
    members.push_back(&shape);
  }
  const TreeFitter fitter(points, points_to_keep(members, most_configs, least_gain), least_gain);
  return {fitter.grow(members).first};
}

}  // namespace ocltune
