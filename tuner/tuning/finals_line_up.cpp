#include <algorithm>
#include <functional>

#include "ocltune/base/statistics.hpp"
#include "ocltune/tuner/tuning/finals.hpp"

namespace ocltune {
namespace {

constexpr std::size_t most_contenders = 6;
constexpr std::size_t most_repeats = 3;
/// Times taken at different moments of a search can be this far off.
constexpr double within_reach = 1.35;

}  // namespace

std::vector<std::pair<double, const Trial*>> Finals::ranking() const {
  auto ranked = history_.ranking();
  std::erase_if(ranked, [&](const auto& entry) { return broke_requirement(entry.second->config); });
  const auto was_repeated = [&](const auto& entry) {
    return repeated_scores_.contains(entry.second->config);
  };
  if (std::ranges::any_of(ranked, was_repeated)) std::erase_if(ranked, std::not_fn(was_repeated));
  for (auto& [score, trial] : ranked) {
    for (const auto* later : {&repeated_scores_, &raced_scores_}) {
      if (later->contains(trial->config)) score = later->at(trial->config);
    }
  }
  std::ranges::sort(ranked);
  return ranked;
}

std::vector<Config> Finals::contenders() const {
  if (members_) {
    std::vector<Config> left = *members_;
    std::erase_if(left, [&](const Config& config) { return has_rejected(config); });
    return left;
  }
  const auto ranked = ranking();
  const bool needs_one = problem_.traits.reports_metrics &&
                         is_deterministic_.value_or(pool_.concurrent_timings() == 1);
  std::vector<Config> configs;
  double needed_ms = 0;
  // A race keeps all other workers idle, so it is short where the repeats have done the choosing.
  const double room_ms =
      std::min(settings_.left_ms / 2, repeated_scores_.empty() ? settings_.left_ms : race_ms_);
  for (const auto& [score, trial] : ranked) {
    const double behind = lead(ranked.front().first, score);
    needed_ms += fewest_runs * history_.run_ms(*trial);
    if (behind > (configs.size() == 1 ? 2 : within_reach) ||
        (configs.size() >= 2 && needed_ms > room_ms)) {
      break;
    }
    if (configs.size() == 1 && round_ms(with_baselines({configs.front(), trial->config})) >
                                   std::max(settings_.left_ms, race_ms_)) {
      break;
    }
    configs.push_back(trial->config);
    if (configs.size() == (needs_one ? 1 : most_contenders)) break;
  }
  return configs;
}

std::vector<Config> Finals::with_baselines(const std::vector<Config>& configs) const {
  std::vector<Config> all = configs;
  for (const std::optional<Config>& baseline :
       {settings_.stored_best, std::optional(settings_.default_config)}) {
    if (baseline && !has_rejected(*baseline) && std::ranges::count(all, *baseline) == 0) {
      all.push_back(*baseline);
    }
  }
  return all;
}

/// Where runs are long and many workers can be timed at once, the checks are repeated side by side,
/// and rank the contenders at no cost in time.
void Finals::repeat_side_by_side() {
  const std::vector<Config> configs = with_baselines(contenders());
  if (pool_.concurrent_timings() == 1 || fewest_runs * round_ms(configs) <= race_ms_) return;
  std::vector<Config> entries;
  const std::size_t repeats =
      std::clamp<std::size_t>(pool_.concurrent_timings() / configs.size(), 1, most_repeats);
  for (const Config& config : configs) {
    entries.insert(entries.end(), config == settings_.default_config ? 1 : repeats, config);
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
  for (const auto& [config, all] : scores) repeated_scores_[config] = median(all);
}

bool Finals::are_others_ahead(const Race& choice, const Race& comparison) {
  std::map<Config, double> scores;
  for (const Race* held : {&choice, &comparison}) {
    for (const Finalist& finalist : *held) scores[finalist.config] = median(finalist.scores);
  }
  // How much slower the whole machine is now than during the search.
  std::vector<double> drifts;
  for (const auto& [config, score] : scores) {
    const Trial* known = history_.find(config);
    if (known == nullptr || known->status != Status::ok) continue;
    drifts.push_back(lead(history_.objective().score(*known), score));
  }
  if (drifts.empty()) return false;
  std::ranges::sort(drifts);
  const double drift = drifts[(drifts.size() - 1) / 2];
  for (const auto& [config, score] : scores) {
    raced_scores_[config] = score > 0 ? score / drift : score * drift;
  }
  const std::vector<Config> leading = contenders();
  return !leading.empty() && !raced_scores_.contains(leading.front());
}

}  // namespace ocltune
