#pragma once

#include <functional>
#include <vector>

#include "ocltune/space/space.hpp"

namespace ocltune {

/// A number of work-items in a point's work-group, or 0 if unknown.
using WorkGroupSize = std::function<double(const Point&)>;

/// The product of the parameters whose names say that they are a work-group's sides, such as
/// block_size_x or LOCAL_SIZE. Empty where there are none.
WorkGroupSize guess_work_group_size(const std::vector<Parameter>& parameters);
/// The side whose name ends in x, or else the first.
WorkGroupSize guess_work_group_width(const std::vector<Parameter>& parameters);
/// Likewise for the elements that one work-item takes along axis 0 or 1, such as tile_size_x.
WorkGroupSize guess_work_per_item(const std::vector<Parameter>& parameters, std::size_t axis);

}  // namespace ocltune
