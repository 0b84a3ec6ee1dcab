#include "ocltune/tuner/tuning/finals.hpp"

#include <algorithm>

#include "ocltune/tuner/statistics.hpp"
#include "ocltune/tuner/tuning/pool_runner.hpp"

namespace ocltune {
namespace {

constexpr std::size_t most_finalists = 6;
/// Times taken at different moments of a search can be this far off.
constexpr double within_reach = 1.35;

}  // namespace

Finals::Finals(const Problem& problem, TrialBook& book, WorkerPool& pool, Sanitizer* sanitizer,
               Config default_config, std::optional<Config> stored_best, std::uint64_t seed)
    : problem_(problem),
      book_(book),
      pool_(pool),
      sanitizer_(sanitizer),
      default_config_(std::move(default_config)),
      stored_best_(std::move(stored_best)),
      // The search uses seed 0; any that is no multiple of four gives other poison too.
      seed_(4 * seed + 1) {}

bool Finals::has_rejected(const Config& config) const {
  return rejected_.contains(config) || book_.has_failed(config);
}

std::vector<Config> Finals::line_up() const {
  const auto ranking = book_.ranking();
  const bool needs_one = !problem_.needs_device && is_deterministic_.value_or(true);
  std::vector<Config> configs;
  for (const auto& [score, trial] : ranking) {
    if (rejected_.contains(trial->config)) continue;
    const bool is_runner_up = configs.size() == 1 && lead(ranking.front().first, score) < 2;
    if (!is_runner_up && lead(ranking.front().first, score) > within_reach) break;
    configs.push_back(trial->config);
    if (configs.size() == (needs_one ? 1 : most_finalists)) break;
  }
  for (const std::optional<Config>& guest : {stored_best_, std::optional(default_config_)}) {
    if (guest && !has_rejected(*guest) && std::ranges::count(configs, *guest) == 0)
      configs.push_back(*guest);
  }
  return configs;
}

Request Finals::request(Request::Task task, std::vector<Config> configs) const {
  return {.task = task,
          .configs = std::move(configs),
          .default_config = default_config_,
          .seed = seed_};
}

void Finals::judge(const Reply& reply) {
  const Config& config = reply.trial.config;
  const Trial* known = book_.find(config);
  if (reply.trial.status != Status::ok) {
    refuse_faulty_problem(problem_, default_config_, reply);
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
      if (reply->trial.status != Status::ok) judge(*reply);
      replies.push_back(std::move(*reply));
    }
    std::erase_if(replies, [](const Reply& reply) { return reply.trial.status != Status::ok; });
    for (Reply& reply : replies) {
      const Reply found =
          sanitizer_ != nullptr ? sanitizer_->check(reply.trial.config, default_config_) : Reply{};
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
  return contestants;
}

}  // namespace ocltune
