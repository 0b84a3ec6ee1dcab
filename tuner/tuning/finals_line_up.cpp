#include <algorithm>
#include <functional>

#include "ocltune/base/statistics.hpp"
#include "ocltune/tuner/tuning/finals.hpp"

namespace ocltune {
namespace {

constexpr std::size_t most_finalists = 6;
constexpr std::size_t most_heats = 3;
/// Times taken at different moments of a search can be this far off.
constexpr double within_reach = 1.35;

}  // namespace

std::vector<std::pair<double, const Trial*>> Finals::standings() const {
  auto ranking = history_.ranking();
  const auto ran_heats = [&](const auto& entry) {
    return heat_scores_.contains(entry.second->config);
  };
  if (std::ranges::any_of(ranking, ran_heats)) std::erase_if(ranking, std::not_fn(ran_heats));
  for (auto& [score, trial] : ranking) {
    for (const auto* later : {&heat_scores_, &raced_scores_}) {
      if (later->contains(trial->config)) score = later->at(trial->config);
    }
  }
  std::ranges::sort(ranking);
  return ranking;
}

std::vector<Config> Finals::line_up() const {
  const auto ranking = standings();
  const bool needs_one = problem_.traits.reports_metrics &&
                         is_deterministic_.value_or(pool_.concurrent_timings() == 1);
  std::vector<Config> configs;
  double needed_ms = 0;
  // The race keeps every other lane idle, so the heats have done the choosing.
  const double room_ms =
      std::min(settings_.left_ms / 2, heat_scores_.empty() ? settings_.left_ms : settings_.race_ms);
  for (const auto& [score, trial] : ranking) {
    const double behind = lead(ranking.front().first, score);
    needed_ms += fewest_runs * history_.run_ms(*trial);
    if (behind > (configs.size() == 1 ? 2 : within_reach) ||
        (configs.size() >= 2 && needed_ms > room_ms)) {
      break;
    }
    if (configs.size() == 1 && round_ms(with_guests({configs.front(), trial->config})) >
                                   std::max(settings_.left_ms, settings_.race_ms)) {
      break;
    }
    configs.push_back(trial->config);
    if (configs.size() == (needs_one ? 1 : most_finalists)) break;
  }
  return with_guests(std::move(configs));
}

double Finals::round_ms(const std::vector<Config>& configs) const {
  double total_ms = 0;
  for (const Config& config : configs) {
    if (const Trial* known = history_.find(config)) total_ms += history_.run_ms(*known);
  }
  return total_ms;
}

std::vector<Config> Finals::with_guests(std::vector<Config> configs) const {
  for (const std::optional<Config>& guest :
       {settings_.stored_best, std::optional(settings_.default_config)}) {
    if (guest && !has_rejected(*guest) && std::ranges::count(configs, *guest) == 0) {
      configs.push_back(*guest);
    }
  }
  return configs;
}

/// Where runs are long and concurrent_timings are many, the checks are repeated side by side, and
/// rank the finalists at no cost in time.
void Finals::hold_heats() {
  const std::vector<Config> configs = line_up();
  if (pool_.concurrent_timings() == 1 || fewest_runs * round_ms(configs) <= settings_.race_ms)
    return;
  std::vector<Config> entries;
  const std::size_t heats =
      std::clamp<std::size_t>(pool_.concurrent_timings() / configs.size(), 1, most_heats);
  for (const Config& config : configs) {
    entries.insert(entries.end(), config == settings_.default_config ? 1 : heats, config);
  }
  std::map<Config, std::vector<double>> scores;
  for (const Reply& reply : check_all(entries)) {
    const Config& config = reply.trial.config;
    const Trial* known = history_.find(config);
    if (reply.trial.status != Status::ok || known == nullptr || known->status != Status::ok) {
      continue;
    }
    if (!scores.contains(config)) scores[config] = {history_.objective().score(*known)};
    scores[config].push_back(history_.objective().scores(config, reply.rounds.front()).front());
  }
  for (const auto& [config, all] : scores) heat_scores_[config] = median(all);
}

}  // namespace ocltune
