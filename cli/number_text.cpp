#include "ocltune/cli/number_text.hpp"

#include <fmt/format.h>

namespace ocltune::cli {

std::string duration_text(double duration_ms) {
  const double seconds = duration_ms / 1000;
  if (seconds < 10) return fmt::format("{:.1f} s", seconds);
  if (seconds < 180) return fmt::format("{:.0f} s", seconds);
  return seconds < 3 * 3600 ? fmt::format("{:.0f} min", seconds / 60)
                            : fmt::format("{:.3g} h", seconds / 3600);
}

}  // namespace ocltune::cli
