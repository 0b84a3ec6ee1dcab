#pragma once

#include <string>
#include <string_view>

#include "ocltune/runtime/best_entry.hpp"

namespace ocltune {

/// The value of `CapturedLaunch::unedited` for a problem with this source and these options.
std::string build_hash(std::string_view source, const std::string& options);

/// Whether the best was checked, has no known fault, and is faster than the default for certain.
bool is_worth_applying(const BestEntry& entry);

/// Whether the best also serves between the values at which it was checked. Work-group shapes and
/// generated variants are right at any value. Nothing is known of what the user's own macros and
/// edits need, such as a size that they divide.
bool holds_between(const BestEntry& entry);

/// The parameters in which the best differs from the default.
Config changes_of(const BestEntry& entry);

}  // namespace ocltune
