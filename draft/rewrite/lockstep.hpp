#pragma once

#include <string>

#include "ocltune/draft/rewrite/shapes.hpp"

namespace ocltune::syntax {

/// The code with which merged work-items run a body together, statement by statement. Where an
/// assumption fails, it goes to the label `ot_one_by_one`. Throws Error, naming the line, for a
/// statement that they cannot run together.
std::string lockstep_code(const Program& program, const Node& body, const Shapes& shapes);

}  // namespace ocltune::syntax
