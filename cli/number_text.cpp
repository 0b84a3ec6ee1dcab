#include "ocltune/cli/number_text.hpp"

#include <fmt/core.h>

#include <cmath>

namespace ocltune::cli {

std::string rounded_text(double number) {
  const double size = std::abs(number);
  return size >= 99.95 && size < 1e9 ? fmt::format("{:.0f}", number)
                                     : fmt::format("{:#.3g}", number);
}

std::string time_text(double time_ms) { return rounded_text(time_ms) + " ms"; }

std::string duration_text(double duration_ms) {
  const double seconds = duration_ms / 1000;
  if (seconds < 10) return fmt::format("{:.1f} s", seconds);
  if (seconds < 180) return fmt::format("{:.0f} s", seconds);
  return seconds < 3 * 3600 ? fmt::format("{:.0f} min", seconds / 60)
                            : fmt::format("{:.3g} h", seconds / 3600);
}

std::string percent_text(double share) { return fmt::format("{:.1f} %", 100 * share); }

std::string speedup_text(const Speedup& speedup) {
  return fmt::format("{}x ({} to {})", rounded_text(speedup.value), rounded_text(speedup.low),
                     rounded_text(speedup.high));
}

}  // namespace ocltune::cli
