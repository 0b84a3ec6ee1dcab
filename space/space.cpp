#include "ocltune/space/space.hpp"

#include <algorithm>

#include "ocltune/space/point_set.hpp"

namespace ocltune {

std::size_t PointHash::operator()(std::span<const Level> point) const {
  std::uint64_t hash = point.size();
  for (const Level level : point) {
    hash = (hash + level) * 0x9E3779B97F4A7C15U;
    hash ^= hash >> 32U;
  }
  return hash;
}

std::size_t PointHash::operator()(const Point& point) const { return (*this)(std::span(point)); }

Space::Space(const SpaceSpec& spec, const Scope& constants)
    : points_(constrained_points(spec, constants)) {}

Space::Space(std::vector<Parameter> parameters, const PointList& points)
    : points_(listed_points(std::move(parameters), points)) {}

const std::vector<Parameter>& Space::parameters() const { return points_->parameters(); }

Config Space::config(const Point& point) const {
  Config config;
  for (std::size_t i = 0; i < parameters().size(); ++i) {
    config.emplace(parameters()[i].name, parameters()[i].values.at(point.at(i)));
  }
  return config;
}

std::optional<Point> Space::point(const Config& config) const {
  if (config.size() != parameters().size()) return std::nullopt;
  Point point;
  for (const Parameter& parameter : parameters()) {
    const auto given = config.find(parameter.name);
    if (given == config.end()) return std::nullopt;
    const auto value = std::ranges::find(parameter.values, given->second);
    if (value == parameter.values.end()) return std::nullopt;
    point.push_back(static_cast<Level>(value - parameter.values.begin()));
  }
  return point;
}

bool Space::contains(const Point& point) const {
  const auto is_listed = [](Level level, const Parameter& parameter) {
    return level < parameter.values.size();
  };
  const std::vector<Parameter>& all = parameters();
  return std::equal(point.begin(), point.end(), all.begin(), all.end(), is_listed) &&
         points_->contains(point);
}

Point Space::canonical(Point point) const { return points_->canonical(std::move(point)); }

const PointList* Space::listing() const { return points_->listing(); }

SpaceCount Space::count() const {
  SpaceCount count = points_->count();
  count.combinations = 1;
  for (const Parameter& parameter : parameters()) {
    count.combinations *= static_cast<double>(parameter.values.size());
  }
  return count;
}

Point Space::sample(Random& random) const { return points_->sample(random); }

void Space::for_each(const std::function<bool(const Point&)>& visit) const {
  points_->for_each(visit);
}

std::vector<Point> Space::neighbours(const Point& point) const {
  return points_->neighbours(point);
}

}  // namespace ocltune
