#pragma once

#include "ocltune/runtime/plan_buffer.hpp"

namespace ocltune {

/// The type in which a configuration keeps the buffer. Throws Error unless `stored_as` gives the
/// name of a real type.
ElementType stored_type(const PlanBuffer& buffer, const Scope& scope);

}  // namespace ocltune
