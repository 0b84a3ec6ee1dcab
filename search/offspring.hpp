#pragma once

#include <vector>

#include "ocltune/models/observation.hpp"

namespace ocltune {

/// Valid crosses of the best trials, each with a few parameters moved to a neighbouring value.
/// Along a tight constraint one parameter can grow only as another shrinks, which no neighbour
/// does. `trials` are ordered best first.
std::vector<Point> offspring(const Space& space, const std::vector<Observation>& trials,
                             Random& random);

}  // namespace ocltune
