#pragma once

#include <string>

#include "ocltune/runtime/best_entry.hpp"

namespace ocltune {

/// Three significant digits, and no exponent for large numbers: "0.0412", "1530".
std::string rounded_text(double number);
/// A kernel's time: "1.23 ms".
std::string time_text(double time_ms);
/// "12.3 %"
std::string percent_text(double share);
/// "2.31x (2.20 to 2.45)"
std::string speedup_text(const Speedup& speedup);

}  // namespace ocltune
