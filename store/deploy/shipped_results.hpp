#pragma once

#include <string_view>
#include <vector>

namespace ocltune {

/// The text of each file in results/.
std::vector<std::string_view> shipped_results();

}  // namespace ocltune
