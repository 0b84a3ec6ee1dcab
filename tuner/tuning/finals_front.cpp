#include <algorithm>

#include "ocltune/base/statistics.hpp"
#include "ocltune/tuner/tuning/finals.hpp"

namespace ocltune {

bool Finals::confirm(const std::vector<Config>& members) {
  members_ = members;
  std::erase_if(*members_, [&](const Config& config) { return confirmed_.contains(config); });
  verify();
  for (const Config& config : contenders()) {
    FinalsResult result{.winner = Finalist{config}};
    if (check_winner(result)) confirmed_[config] = result.evidence;
  }
  return std::ranges::none_of(members, [&](const Config& config) { return has_rejected(config); });
}

std::optional<std::vector<FinalsResult>> Finals::time_members(const std::vector<Config>& members) {
  Request timing = request(Request::Task::race, with_baselines(members));
  timing.drops_losers = false;
  timing.time_limit_ms = race_ms_;
  timing.most_rounds = std::min(rounds_within(ms_left(), timing.configs), most_comparison_rounds);
  if (rounds_within(4 * race_ms_, timing.configs) < rounds_for_interval) {
    timing.fewest_rounds = rounds_for_order;
  }
  const std::optional<Race> timed = race(timing);
  if (!timed || !meet_requirements(std::span(*timed).first(members.size()))) return std::nullopt;
  std::vector<FinalsResult> results;
  for (const Config& config : members) {
    results.push_back({.winner = (*timed)[results.size()], .evidence = confirmed_.at(config)});
    add_speedup(*timed, results.back());
  }
  return results;
}

}  // namespace ocltune
