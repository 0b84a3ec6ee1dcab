#include "ocltune/search/sweep/shape_grid.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "ocltune/search/sweep.hpp"

namespace ocltune {
namespace {

constexpr std::size_t most_shapes_between = 256;

}  // namespace

std::vector<std::string> varying_sizes(const std::vector<Scope>& all) {
  std::vector<std::string> names = names_of(all.front());
  std::erase_if(names, [&](const std::string& name) {
    return std::ranges::all_of(
        all, [&](const Scope& sizes) { return sizes.at(name) == all.front().at(name); });
  });
  return names;
}

std::vector<std::string> varying_among(const std::vector<Shape>& shapes) {
  std::vector<Scope> all(shapes.size());
  std::ranges::transform(shapes, all.begin(), &Shape::sizes);
  return varying_sizes(all);
}

std::vector<Scope> sizes_between(const std::vector<Shape>& shapes) {
  std::vector<Scope> grid(1);
  for (const std::string& name : names_of(shapes.front().sizes)) {
    std::set<Value> values;
    for (const Shape& shape : shapes) values.insert(shape.sizes.at(name));
    if (grid.size() * values.size() > most_shapes_between) return {};
    for (Scope& sizes : std::exchange(grid, {})) {
      for (const Value& value : values) {
        sizes[name] = value;
        grid.push_back(sizes);
      }
    }
  }
  for (const Shape& shape : shapes) std::erase(grid, shape.sizes);
  return grid;
}

}  // namespace ocltune
