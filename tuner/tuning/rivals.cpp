#include "ocltune/tuner/tuning/rivals.hpp"

#include <algorithm>
#include <cmath>

#include "ocltune/base/statistics.hpp"
#include "ocltune/runtime/look_up.hpp"

namespace ocltune {
namespace {

using Slowdowns = std::map<std::string, std::optional<double>>;

constexpr std::size_t most_runners_up = 8;
constexpr std::size_t most_rivals = 24;

std::vector<std::string> fastest_first(const Slowdowns& slowdowns) {
  std::vector<std::string> configs;
  for (const auto& [config, slowdown] : slowdowns) {
    if (slowdown) configs.push_back(config);
  }
  std::ranges::stable_sort(configs, {},
                           [&](const std::string& config) { return *slowdowns.at(config); });
  return configs;
}

}  // namespace

Slowdowns choose_rivals(const Slowdowns& slowdowns, const std::vector<BestEntry>& others) {
  Slowdowns rivals;
  const auto keep = [&](const std::string& config, std::size_t most) {
    const auto measured = slowdowns.find(config);
    if (measured != slowdowns.end() && rivals.size() < most) rivals.insert(*measured);
  };
  const std::vector<std::string> ranking = fastest_first(slowdowns);
  for (const std::string& config : ranking) keep(config, most_runners_up);
  for (const BestEntry& other : others) keep(to_text(other.config), most_rivals);
  for (const std::string& config : ranking) {
    const auto names_it = [&](const BestEntry& other) { return other.rivals.contains(config); };
    if (std::ranges::any_of(others, names_it)) keep(config, most_rivals);
  }
  return rivals;
}

void note_rivals(const TrialHistory& history, const std::vector<BestEntry>& others,
                 BestEntry& winner) {
  winner.failures = std::make_shared<const std::vector<KnownFailure>>(history.known_failures());
  const Trial* own = history.find(winner.config);
  if (own == nullptr || own->status != Status::ok) return;
  const double own_score = history.objective().score(*own);
  Slowdowns slowdowns;
  for (const Trial& trial : history.trials()) {
    if (&trial == own) continue;
    if (!history.has_failed(trial.config) && !std::isfinite(history.objective().score(trial)))
      continue;
    if (trial.status == Status::ok && !history.objective().meets_requirements(trial)) continue;
    std::optional<double>& slowdown = slowdowns[to_text(trial.config)];
    if (history.has_failed(trial.config)) continue;
    // The finals have shown the winner to be no slower, whatever the search's times said.
    const double ratio = std::max(1.0, lead(own_score, history.objective().score(trial)));
    slowdown = std::round(100 * ratio) / 100;
  }
  winner.rivals = choose_rivals(slowdowns, others);
}

std::vector<Trial> trials_of(const BestEntry& entry) {
  std::vector<Trial> trials = {{.config = entry.config, .time_ms = entry.time_ms}};
  for (const auto& [config, slowdown] : entry.rivals) {
    trials.push_back({config_from_text(config), slowdown ? Status::ok : Status::launch_error});
    if (slowdown) trials.back().time_ms = *slowdown * entry.time_ms;
  }
  if (entry.default_time_ms) {
    trials.push_back({.config = entry.default_config, .time_ms = entry.default_time_ms});
  }
  return trials;
}

}  // namespace ocltune
