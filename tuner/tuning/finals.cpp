#include "ocltune/tuner/tuning/finals.hpp"

#include <algorithm>

#include "ocltune/tuner/statistics.hpp"
#include "ocltune/tuner/tuning/pool_runner.hpp"

namespace ocltune {
namespace {

constexpr std::size_t most_finalists = 6;
constexpr int most_races = 3;
/// One for the check, and three rounds.
constexpr double fewest_runs = 4;
/// Times taken at different moments of a search can be this far off.
constexpr double within_reach = 1.35;

}  // namespace

Finals::Finals(const Problem& problem, TrialBook& book, WorkerPool& pool, Sanitizer* sanitizer,
               Settings settings)
    : problem_(problem),
      book_(book),
      pool_(pool),
      sanitizer_(sanitizer),
      settings_(std::move(settings)) {}

bool Finals::has_rejected(const Config& config) const {
  return rejected_.contains(config) || book_.has_failed(config);
}

std::vector<Config> Finals::line_up() const {
  auto ranking = book_.ranking();
  for (auto& [score, trial] : ranking) {
    if (const auto raced = raced_scores_.find(trial->config); raced != raced_scores_.end()) {
      score = raced->second;
    }
  }
  std::ranges::sort(ranking);
  const bool needs_one = !problem_.needs_device && is_deterministic_.value_or(true);
  std::vector<Config> configs;
  double needed_ms = 0;
  for (const auto& [score, trial] : ranking) {
    const double behind = lead(ranking.front().first, score);
    needed_ms += fewest_runs * book_.run_ms(*trial);
    if (behind > (configs.size() == 1 ? 2 : within_reach) ||
        (configs.size() >= 2 && needed_ms > settings_.left_ms / 2)) {
      break;
    }
    configs.push_back(trial->config);
    if (configs.size() == (needs_one ? 1 : most_finalists)) break;
  }
  for (const std::optional<Config>& guest :
       {settings_.stored_best, std::optional(settings_.default_config)}) {
    if (guest && !has_rejected(*guest) && std::ranges::count(configs, *guest) == 0) {
      configs.push_back(*guest);
    }
  }
  return configs;
}

Request Finals::request(Request::Task task, std::vector<Config> configs) const {
  return {.task = task,
          .configs = std::move(configs),
          .default_config = settings_.default_config,
          // The search uses seed 0; any that is no multiple of four gives other poison too.
          .seed = 4 * settings_.seed + 1};
}

/// New inputs cannot keep a configuration from building or starting. If the default no longer
/// does either, every good trial would be overwritten in turn.
void Finals::refuse_to_blame_for_the_machine(const Trial& trial) {
  const auto never_ran = [](const Trial& failed) {
    return !failed.failed_sizes &&
           (failed.status == Status::compile_error || failed.status == Status::launch_error);
  };
  const Config& untuned = settings_.default_config;
  if (!never_ran(trial) || has_rejected(untuned)) return;
  if (trial.config == untuned ||
      never_ran(pool_.ask(request(Request::Task::verify, {untuned})).trial)) {
    throw DeviceLost("the default worked before, and now ends in " +
                     std::string(status_name(trial.status)) + ": " + trial.detail);
  }
}

void Finals::judge(const Reply& reply) {
  const Config& config = reply.trial.config;
  const Trial* known = book_.find(config);
  if (reply.trial.status != Status::ok) {
    refuse_faulty_problem(problem_, settings_.default_config, reply);
    refuse_to_blame_for_the_machine(reply.trial);
    rejected_.insert(config);
    if (known != nullptr) book_.record(reply.trial);
    return;
  }
  passed_[config] = reply;
  if (known == nullptr || known->status != Status::ok) return;
  if (!problem_.needs_device && !is_deterministic_) {
    is_deterministic_ = book_.objective().scores(config, reply.rounds.front()).front() ==
                        book_.objective().score(*known);
  }
  if (!known->verified) {
    Trial verified = *known;
    verified.verified = true;
    book_.record(verified);
  }
}

void Finals::verify() {
  while (true) {
    std::vector<Config> unchecked = line_up();
    std::erase_if(unchecked, [&](const Config& config) {
      const Trial* known = book_.find(config);
      return passed_.contains(config) ||
             (is_deterministic_.value_or(false) && known != nullptr && known->verified);
    });
    if (unchecked.empty()) return;
    if (!problem_.needs_device && !is_deterministic_) unchecked.resize(1);
    for (const Config& config : unchecked) pool_.submit(request(Request::Task::verify, {config}));
    std::vector<Reply> replies;
    while (replies.size() < unchecked.size()) {
      std::optional<Reply> reply = pool_.next_reply();
      if (!reply) throw Cancelled();
      replies.push_back(std::move(*reply));
    }
    for (Reply& reply : replies) {
      const bool sanitizes = sanitizer_ != nullptr && reply.trial.status == Status::ok;
      const Reply found =
          sanitizes ? sanitizer_->check(reply.trial.config, settings_.default_config) : Reply{};
      reply.skipped_checks.insert(reply.skipped_checks.end(), found.skipped_checks.begin(),
                                  found.skipped_checks.end());
      judge(found.trial.status == Status::ok ? reply : found);
    }
  }
}

std::optional<std::vector<Contestant>> Finals::race(double time_limit_ms) {
  const std::vector<Config> configs = line_up();
  Reply reply;
  if (is_deterministic_.value_or(false)) {
    for (const Config& config : configs) {
      const Trial* known = book_.find(config);
      reply.rounds.push_back(passed_.contains(config)
                                 ? passed_.at(config).rounds.front()
                                 : std::vector<Measurement>{{*known->time_ms, {}, known->metrics}});
    }
  } else if (!configs.empty()) {
    Request timing = request(Request::Task::race, configs);
    timing.time_limit_ms = time_limit_ms;
    reply = pool_.ask(timing);
  }
  if (reply.trial.status != Status::ok) {
    judge(reply);
    return std::nullopt;
  }
  std::vector<Contestant> contestants;
  for (std::size_t index = 0; index < configs.size(); ++index) {
    const Config& config = configs[index];
    const std::vector<Measurement>& runs = reply.rounds[index];
    const Reply checks = passed_.contains(config) ? passed_.at(config) : Reply{};
    contestants.push_back({config, runs, book_.objective().scores(config, runs),
                           checks.checked_sizes, checks.skipped_checks});
  }
  if (++races_ < most_races && are_others_ahead(contestants)) return std::nullopt;
  return contestants;
}

bool Finals::are_others_ahead(const std::vector<Contestant>& contestants) {
  // How much slower the whole machine is now than during the search.
  std::vector<double> drifts;
  for (const Contestant& contestant : contestants) {
    const Trial* known = book_.find(contestant.config);
    if (known == nullptr || known->status != Status::ok) continue;
    drifts.push_back(lead(book_.objective().score(*known), median(contestant.scores)));
  }
  if (drifts.empty()) return false;
  std::ranges::sort(drifts);
  const double drift = drifts[(drifts.size() - 1) / 2];
  for (const Contestant& contestant : contestants) {
    const double score = median(contestant.scores);
    raced_scores_[contestant.config] = score > 0 ? score / drift : score * drift;
  }
  return !raced_scores_.contains(line_up().front());
}

}  // namespace ocltune
