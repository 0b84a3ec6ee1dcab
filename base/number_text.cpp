#include "ocltune/base/number_text.hpp"

#include <fmt/format.h>

#include <cmath>

namespace ocltune {

std::string rounded_text(double number) {
  const double size = std::abs(number);
  return size >= 99.95 && size < 1e9 ? fmt::format("{:.0f}", number)
                                     : fmt::format("{:#.3g}", number);
}

std::string time_text(double time_ms) { return rounded_text(time_ms) + " ms"; }

std::string percent_text(double share) { return fmt::format("{:.1f} %", 100 * share); }

std::string speedup_text(const Speedup& speedup) {
  if (speedup.low == 1 && speedup.high == 1) return "a tie";
  const std::string figures = fmt::format("{}x ({} to {})", rounded_text(speedup.value),
                                          rounded_text(speedup.low), rounded_text(speedup.high));
  return speedup.is_tie() ? "a tie; measured " + figures : figures;
}

}  // namespace ocltune
