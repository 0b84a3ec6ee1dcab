#include "ocltune/tuner/tuning/failure_hints.hpp"

#include <algorithm>
#include <map>

namespace ocltune {
namespace {

bool has_worked(const Trial& trial) {
  return trial.status == Status::ok || trial.status == Status::too_slow;
}

void remove_values_unless(Config& values, const Config& config, bool is_shared) {
  std::erase_if(values, [&](const auto& entry) {
    const auto found = config.find(entry.first);
    return (found != config.end() && found->second == entry.second) != is_shared;
  });
}

}  // namespace

std::vector<std::string> failure_hints(const Problem& problem, const std::vector<Trial>& trials) {
  if (std::ranges::none_of(trials, has_worked)) return {};
  std::map<Status, Config> suspects;
  for (const Trial& trial : trials) {
    if (has_worked(trial)) continue;
    remove_values_unless(suspects.try_emplace(trial.status, trial.config).first->second,
                         trial.config, true);
  }
  std::vector<std::string> hints;
  for (auto& [status, values] : suspects) {
    for (const Trial& trial : trials) {
      if (has_worked(trial)) remove_values_unless(values, trial.config, false);
    }
    if (values.size() != 1) continue;
    const std::string opening = "every trial with " + to_text(values);
    if (status != Status::wrong_result) {
      hints.push_back(opening + " fails, and no other ends in " + std::string(status_name(status)));
      continue;
    }
    hints.push_back(opening + " disagrees with the " +
                    (problem.default_is_reference ? "default" : "reference") +
                    "; if that variant is right, give it matching inputs, a 'tolerance', a "
                    "'compare' or a 'verify', allow for it with --require \"error < 1e-3\", or "
                    "tune with --no-check");
  }
  return hints;
}

}  // namespace ocltune
