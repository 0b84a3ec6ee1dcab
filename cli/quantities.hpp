#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ocltune/tuner/loop/search_loop.hpp"

namespace ocltune::cli {

/// "500ms", "5s", "1.5m" or "1h". Throws Error for anything else, and for a time of zero.
double parse_seconds(std::string_view text);

/// A number of trials such as "100", or a time such as "90s". Throws Error for anything else.
Budget parse_budget(std::string_view text);

/// The names in the values of a repeated option, each of which may hold several with commas.
std::vector<std::string> split_names(const std::vector<std::string>& groups);

}  // namespace ocltune::cli
