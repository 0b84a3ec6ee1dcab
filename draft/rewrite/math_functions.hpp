#pragma once

#include <string>

#include "ocltune/draft/syntax/tree.hpp"

namespace ocltune::syntax {

/// A built-in function that works on each lane of a vector as it does on a scalar.
bool is_exact_function(const std::string& name);
/// `dot`, `length` and the like.
bool is_geometric_function(const std::string& name);

/// Above 0 for a built-in function whose vector form may round differently from its scalar one.
/// That form is used where VECTOR_MATH is at least this.
int vector_math_level(const std::string& name);

/// A call that the compiler expands into much code. Copies of it gain nothing, and slow the build.
bool is_long_call(const Node& node);

}  // namespace ocltune::syntax
