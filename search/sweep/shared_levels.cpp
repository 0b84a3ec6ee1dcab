#include "ocltune/search/sweep/shared_levels.hpp"

#include <algorithm>
#include <set>

#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

std::size_t position_of(const Value& value, const std::vector<Value>& values) {
  return static_cast<std::size_t>(std::ranges::find(values, value) - values.begin());
}

}  // namespace

SharedLevels::SharedLevels(std::vector<Space> spaces)
    : spaces_(std::move(spaces)), parameters_(spaces_.front().parameters()) {
  for (std::size_t index = 0; index < parameters_.size(); ++index) {
    std::vector<Value>& values = parameters_[index].values;
    const auto is_same = [&](const Space& space) {
      return space.parameters()[index].values == values;
    };
    if (std::ranges::all_of(spaces_, is_same)) continue;
    std::set<Value> all;
    for (const Space& space : spaces_) {
      const std::vector<Value>& own = space.parameters()[index].values;
      all.insert(own.begin(), own.end());
    }
    if (all.size() > max_levels) {
      throw Error(parameters_[index].name + " has too many values over all the shapes");
    }
    values.assign(all.begin(), all.end());
    differing_.push_back(index);
  }
}

Config SharedLevels::config(const Point& shared) const {
  Config config;
  for (std::size_t index = 0; index < shared.size(); ++index) {
    config[parameters_[index].name] = parameters_[index].values[shared[index]];
  }
  return config;
}

Point SharedLevels::to_shared(std::size_t shape, Point own) const {
  for (const std::size_t index : differing_) {
    const Value& value = spaces_[shape].parameters()[index].values[own[index]];
    own[index] = static_cast<Level>(position_of(value, parameters_[index].values));
  }
  return own;
}

std::optional<Point> SharedLevels::to_own(std::size_t shape, const Point& shared) const {
  Point own = shared;
  for (const std::size_t index : differing_) {
    const std::vector<Value>& values = spaces_[shape].parameters()[index].values;
    const std::size_t level = position_of(parameters_[index].values[shared[index]], values);
    if (level == values.size()) return std::nullopt;
    own[index] = static_cast<Level>(level);
  }
  return spaces_[shape].contains(own) ? std::optional(std::move(own)) : std::nullopt;
}

}  // namespace ocltune
