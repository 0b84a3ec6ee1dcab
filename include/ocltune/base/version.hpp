#pragma once

#include <string_view>

namespace ocltune {

std::string_view version();

}  // namespace ocltune
