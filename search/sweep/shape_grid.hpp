#pragma once

#include <string>
#include <vector>

#include "ocltune/space/shape.hpp"

namespace ocltune {

/// The names of the sizes that differ among the shapes.
std::vector<std::string> varying_among(const std::vector<Shape>& shapes);

/// The combinations of the shapes' values that are no shape, unless there are too many.
std::vector<Scope> sizes_between(const std::vector<Shape>& shapes);

}  // namespace ocltune
