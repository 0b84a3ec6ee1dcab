#include "ocltune/runtime/captured_launch.hpp"

#include <algorithm>

#include "ocltune/runtime/evidence.hpp"
#include "ocltune/runtime/hash.hpp"

namespace ocltune {

std::string build_hash(std::string_view source, const std::string& options) {
  return content_hash(source_hash(source) + options);
}

bool is_worth_applying(const BestEntry& entry) {
  // A smaller gain may not carry over into the program, and would not repay the winner's build.
  constexpr double least_speedup = 1.05;
  const auto is_its_fault = [&](const KnownFailure& failure) {
    return failure.config == entry.config && is_fault(failure);
  };
  if (entry.failures && std::ranges::any_of(*entry.failures, is_its_fault)) return false;
  return !entry.stale && entry.outputs_checked && entry.config != entry.default_config &&
         entry.speedup && entry.speedup->low > 1 && entry.speedup->value >= least_speedup;
}

bool holds_between(const BestEntry& entry) {
  const CapturedLaunch& captured = *entry.plan.captured;
  const Config changes = changes_of(entry);
  const auto is_changed = [&](const std::string& macro) { return changes.contains(macro); };
  return captured.between && entry.failed_sizes.empty() &&
         std::ranges::none_of(captured.macros, is_changed) &&
         (captured.source.empty() ||
          build_hash(captured.source, entry.plan.options) == captured.unedited);
}

Config changes_of(const BestEntry& entry) {
  Config changes = entry.config;
  for (const auto& [name, value] : entry.default_config) {
    if (changes.contains(name) && changes.at(name) == value) changes.erase(name);
  }
  return changes;
}

}  // namespace ocltune
