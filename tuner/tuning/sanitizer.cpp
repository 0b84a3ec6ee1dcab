#include "ocltune/tuner/tuning/sanitizer.hpp"

#include <algorithm>

#include "ocltune/base/files.hpp"
#include "ocltune/base/text.hpp"
#include "ocltune/measure/worker/worker.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/tuner/tuning/deployment.hpp"

namespace ocltune {
namespace {

PoolSettings under_oclgrind(const PoolSettings& tuning, const WorkerPool& pool) {
  const auto limit = [&](const char* name) { return std::to_string(pool.device().limit(name)); };
  // With a launcher, the worker's program is named by its path on other hosts.
  const bool runs_itself = !tuning.launcher.empty() && can_serve_as_worker();
  return {
      .workers = std::clamp<std::size_t>(pool.spare_cores(), 1, 4),
      // Each simulation has a limit on its CPU time, so this only ends a worker that is stuck.
      .timeouts = {.build_seconds = 600},
      .cancel = tuning.cancel,
      .wrapper = {"oclgrind", "--max-wgsize", limit("max_work_group_size"), "--local-mem-size",
                  limit("local_mem_size"), "--global-mem-size", std::to_string(4095 * mebibyte)},
      .device_properties = pool.device().properties,
      .worker_program = runs_itself ? "" : tuning.worker_program};
}

}  // namespace

Sanitizer::Sanitizer(const Problem& problem, WorkerPool& tuning_pool, const TuneSettings& settings)
    : problem_(problem), tuning_pool_(tuning_pool) {
  if (!problem.traits.uses_device) {
    why_not_ = "it is no OpenCL kernel";
  } else if (deployment_hooks(problem) != nullptr) {
    why_not_ = "its kernels are a library's own";
  } else if (!settings.sanitize) {
    why_not_ = "that was turned off";
  } else {
    settings_ = under_oclgrind(settings.pool, tuning_pool);
  }
}

void Sanitizer::start(const Config& config, const Config& default_config) {
  if (!why_not_.empty() || started_.contains(config)) return;
  if (!pool_) {
    try {
      pool_ = std::make_unique<WorkerPool>(problem_, settings_);
    } catch (const Error& error) {
      why_not_ = std::string(trimmed(error.what())) + "; it comes with 'apt install oclgrind'";
      return;
    }
    pool_->run_behind(tuning_pool_);
  }
  started_.insert(config);
  pool_->submit(
      {.task = Request::Task::sanitize, .configs = {config}, .default_config = default_config});
}

void Sanitizer::take_reply() {
  std::optional<Reply> reply = pool_->next_reply();
  if (!reply) throw Cancelled();
  Trial& trial = reply->trial;
  // Kernels run in the worker's children, so its own end is no fault of theirs.
  if (trial.status == Status::crash || trial.status == Status::timeout) {
    reply->not_sanitized = "its worker failed: " + trial.detail.substr(0, trial.detail.find('\n'));
    trial = {.config = trial.config};
  }
  replies_[trial.config] = *reply;
}

Reply Sanitizer::check(const Config& config, const Config& default_config) {
  start(config, default_config);
  try {
    while (why_not_.empty() && !replies_.contains(config)) take_reply();
  } catch (const DeviceLost& lost) {
    why_not_ = lost.what();
  }
  return replies_.contains(config) ? replies_.at(config) : Reply{.not_sanitized = why_not_};
}

bool Sanitizer::is_busy() {
  while (pool_ && pool_->has_reply()) take_reply();
  return replies_.size() < started_.size();
}

std::vector<Trial> Sanitizer::failures() {
  while (pool_ && pool_->has_reply()) take_reply();
  std::vector<Trial> failed;
  for (const auto& [config, reply] : replies_) {
    if (reply.trial.status != Status::ok) failed.push_back(reply.trial);
  }
  return failed;
}

}  // namespace ocltune
