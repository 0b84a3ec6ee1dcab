#pragma once

#include <cstdint>
#include <string>

#include "ocltune/runtime/plan_buffer.hpp"

namespace ocltune {

/// A buffer's first content, for a fill that is random, a range, a constant or a formula.
std::string generated_fill(const PlanBuffer& buffer, std::size_t bytes, const Scope& scope,
                           const Scope& sizes, std::uint64_t seed);

/// The formula's value at each index `i`, which counts a vector's lanes too.
std::string formula_elements(const Expression& formula, ElementType type, std::size_t bytes,
                             Scope sizes);

}  // namespace ocltune
