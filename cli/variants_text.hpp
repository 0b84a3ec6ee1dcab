#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>

#include "ocltune/draft/variants.hpp"

namespace ocltune::cli {

/// A line with the kernel's kinds of variant, and one for each kind that is left out.
inline std::string variants_text(const RewrittenKernel& kernel) {
  std::string text = fmt::format("{}: {}{}\n", kernel.name, fmt::join(kernel.variants, ", "),
                                 kernel.variants.empty() ? "none" : "");
  for (const std::string& note : kernel.notes) text += "  " + note + "\n";
  return text;
}

}  // namespace ocltune::cli
