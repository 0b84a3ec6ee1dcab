#include "ocltune/models/work_group.hpp"

#include <algorithm>

#include "ocltune/models/features.hpp"
#include "ocltune/space/parameter_names.hpp"

namespace ocltune {
namespace {

struct Side {
  std::size_t parameter;
  std::string name;
  std::vector<double> lengths;
};

std::vector<Side> sides_of(const std::vector<Parameter>& parameters,
                           bool (*is_side)(const std::string&) = names_work_group_side) {
  std::vector<Side> sides;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    Side side{index, parameters[index].name, numbers_of(parameters[index])};
    if (side.lengths.empty() || std::ranges::min(side.lengths) < 1) continue;
    if (is_side(side.name)) sides.push_back(std::move(side));
  }
  return sides;
}

WorkGroupSize product_of(std::vector<Side> sides) {
  if (sides.empty()) return {};
  return [sides = std::move(sides)](const Point& point) {
    double size = 1;
    for (const Side& side : sides) size *= side.lengths[point[side.parameter]];
    return size;
  };
}

}  // namespace

WorkGroupSize guess_work_group_size(const std::vector<Parameter>& parameters) {
  return product_of(sides_of(parameters));
}

WorkGroupSize guess_work_group_width(const std::vector<Parameter>& parameters) {
  std::vector<Side> sides = sides_of(parameters);
  std::ranges::stable_partition(sides, [](const Side& side) { return names_x_axis(side.name); });
  if (sides.size() > 1) sides.erase(sides.begin() + 1, sides.end());
  return product_of(std::move(sides));
}

WorkGroupSize guess_work_per_item(const std::vector<Parameter>& parameters, std::size_t axis) {
  std::vector<Side> sides = sides_of(parameters, names_work_per_item);
  std::erase_if(sides, [&](const Side& side) { return names_y_axis(side.name) != (axis == 1); });
  return product_of(std::move(sides));
}

}  // namespace ocltune
