#include "ocltune/tuner/tuning/rivals.hpp"

#include <algorithm>
#include <cmath>
#include <list>

#include "ocltune/base/statistics.hpp"
#include "ocltune/runtime/look_up.hpp"

namespace ocltune {
namespace {

using Slowdowns = std::map<std::string, std::optional<double>>;

constexpr std::size_t most_runners_up = 8;
constexpr std::size_t most_own_rivals = 32;
constexpr std::size_t most_rivals = 48;
/// Each parameter in which a rival differs from all others makes up for being this much slower.
constexpr double slowdown_for_a_difference = 1.05;

std::vector<std::string> fastest_first(const Slowdowns& slowdowns) {
  std::vector<std::string> configs;
  for (const auto& [config, slowdown] : slowdowns) {
    if (slowdown) configs.push_back(config);
  }
  std::ranges::stable_sort(configs, {},
                           [&](const std::string& config) { return *slowdowns.at(config); });
  return configs;
}

/// Runners-up are much alike, and so tend to lose together on another device. These are fast too,
/// but differ from them and from each other.
std::vector<std::string> varied(const std::vector<std::string>& ranking,
                                const Slowdowns& slowdowns) {
  struct Row {
    const std::string& text;
    Config config;
    double slowdown;
    /// From the nearest that is chosen.
    std::ptrdiff_t differences;
  };
  std::list<Row> rows;
  for (const std::string& text : ranking) {
    Config config = config_from_text(text);
    const std::ptrdiff_t parameters = std::ssize(config);
    rows.push_back({text, std::move(config), *slowdowns.at(text), parameters});
  }
  std::vector<std::string> chosen;
  while (!rows.empty() && chosen.size() < most_own_rivals) {
    const auto next = chosen.size() < most_runners_up
                          ? rows.begin()
                          : std::ranges::min_element(rows, {}, [](const Row& row) {
                              return row.slowdown / std::pow(slowdown_for_a_difference,
                                                             static_cast<double>(row.differences));
                            });
    for (Row& row : rows) {
      row.differences =
          std::min(row.differences, std::ranges::count_if(row.config, [&](const auto& value) {
                     return next->config.at(value.first) != value.second;
                   }));
    }
    chosen.push_back(next->text);
    rows.erase(next);
  }
  return chosen;
}

}  // namespace

Slowdowns choose_rivals(const Slowdowns& slowdowns, const std::vector<BestEntry>& others) {
  Slowdowns rivals;
  const auto keep = [&](const std::string& config) {
    const auto measured = slowdowns.find(config);
    if (measured != slowdowns.end() && rivals.size() < most_rivals) rivals.insert(*measured);
  };
  const std::vector<std::string> ranking = fastest_first(slowdowns);
  for (const std::string& config : varied(ranking, slowdowns)) keep(config);
  for (const BestEntry& other : others) keep(to_text(other.config));
  for (const std::string& config : ranking) {
    const auto names_it = [&](const BestEntry& other) { return other.rivals.contains(config); };
    if (std::ranges::any_of(others, names_it)) keep(config);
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
