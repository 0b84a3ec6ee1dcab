#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocltune/runtime/launches.hpp"

namespace ocltune {

/// Steps with their `for` loops unrolled, and one pass of each `while` loop.
struct UnrolledSteps {
  std::vector<Launch> launches;
  /// For each launch, the flag of the `while` loop that it is in, or an empty text.
  std::vector<std::string> repeat_while;
  BufferNames final_names;
};

/// Nothing if the launches and passes together are more than `limit`.
std::optional<UnrolledSteps> unroll(std::span<const Step> steps, Scope scope, std::size_t limit);

/// What a program that launches by hand has to enqueue, the setup of the scratch buffers included.
/// It refers to the plan's steps.
struct LaunchList {
  std::vector<Launch> launches;
  std::vector<std::string> repeat_while;
  /// Why no such list gives the verified result. If this is not empty, the list is.
  std::string needs_enqueue;
};

LaunchList list_launches(const Plan& plan, const Scope& scope);

}  // namespace ocltune
