#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocltune/space/value.hpp"

namespace ocltune {

/// Why passing at each of `passed` says nothing of `asked`. Unset where it does: each size lies in
/// the range that passed, and has what all the passing values had in common. All the scopes have
/// the same names, and `passed` is not empty.
std::optional<std::string> beyond_checks(const Scope& asked, const std::vector<Scope>& passed);

/// The same rule without the range.
bool has_shape_of(const Scope& asked, const std::vector<Scope>& passed);

/// 0 for equal sizes; 1 for each doubling of one.
double size_distance(const Scope& asked, const Scope& tuned);

}  // namespace ocltune
