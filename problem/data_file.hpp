#pragma once

#include <string_view>

#include "ocltune/runtime/element_type.hpp"

namespace ocltune {

/// Throws Error unless the bytes are a NumPy array that converts to `scalar`, or can be raw
/// elements of it. Text cannot, even where its length happens to fit.
void check_data_file(std::string_view bytes, Scalar scalar);

}  // namespace ocltune
