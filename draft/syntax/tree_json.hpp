#pragma once

#include <nlohmann/json.hpp>

#include "ocltune/draft/syntax/tree.hpp"

// What passes between ocltune and its parser program.
// NOLINTBEGIN
namespace ocltune {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ElementType, scalar, lanes)
}  // namespace ocltune

namespace ocltune::syntax {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Type, kind, target, element, has_element, bytes, space, is_const,
                                   is_volatile)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Node, kind, text, type, children, variable, has_number, number,
                                   components, computed, place)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Variable, name, type, declarator, extents, space, alignment,
                                   is_file_scope, place, members)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Function, name, is_kernel, result, parameters, required_group,
                                   body, obstacle, place)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Diagnostic, text, missing_name, is_type)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Program, variables, functions, errors)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ParseRequest, source, arguments, symbols)
}  // namespace ocltune::syntax
// NOLINTEND
