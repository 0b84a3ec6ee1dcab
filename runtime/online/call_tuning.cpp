#include "ocltune/runtime/online/call_tuning.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "ocltune/runtime/buffer_uses.hpp"
#include "ocltune/runtime/problem_match.hpp"

namespace ocltune {
namespace {

/// A trial holds the memory of the default, the leader and the candidate, beside the application's.
constexpr std::size_t least_memory_multiple = 6;

/// What an application must know of the buffers that it passes: their sizes, and how much of each
/// output counts. It has read these from the plan that it looked up.
std::vector<std::pair<Region, std::size_t>> layout(const BoundPlan& plan, const Config& config,
                                                   std::span<const PassedBuffer> passed) {
  const Scope scope =
      full_scope(plan.plan().space, constants_of(plan.plan().sizes, plan.device()), config);
  std::vector<std::pair<Region, std::size_t>> sizes;
  for (std::size_t index = 0; index < passed.size(); ++index) {
    if (passed[index].memory == nullptr) continue;
    const PlanBuffer& spec = plan.buffers()[index].spec;
    const Region region = region_of(spec, scope);
    sizes.emplace_back(region,
                       leading_bytes(spec.compare, spec.type, bytes_of(spec, region), scope));
  }
  return sizes;
}

void require_tunable(const BoundPlan& bound, const ChosenProblem& problem,
                     const std::set<std::string>& passed) {
  const Plan& plan = bound.plan();
  if (!problem.why_untuned.empty()) throw Error(problem.why_untuned);
  const BestEntry& latest = problem.entries.front();
  if (!latest.objective.empty() || latest.identity.parts.contains(error_limit_part)) {
    throw Error("it was tuned for more than its time");
  }
  if (!plan.describes_buffers) throw Error("it is of version 1; tune and export it again");
  std::set<std::string> in_tuned_setup;
  for (const std::size_t position : plan.tuned_setup) {
    in_tuned_setup.merge(buffers_used({&plan.setup.at(position), 1}, bound.scope()));
  }
  std::size_t all_bytes = 0;
  bool compares = false;
  for (const auto& [spec, region, bytes] : bound.buffers()) {
    if (spec.stored_as)
      throw Error("the type of " + in_quotes(spec.name) + " depends on the configuration");
    all_bytes += bytes;
    compares = compares ||
               (spec.output && leading_bytes(spec.compare, spec.type, bytes, bound.scope()) > 0);
    const bool is_made_there = spec.is_writable() || spec.fill.kind == Fill::Kind::none;
    if (passed.contains(spec.name) && in_tuned_setup.contains(spec.name) && is_made_there) {
      throw Error("the content of " + in_quotes(spec.name) + " depends on the configuration");
    }
  }
  if (!compares) throw Error("none of its outputs can be compared with the default's");
  if (all_bytes > bound.device().limit("global_mem_size") / least_memory_multiple) {
    throw Error("the device has too little memory for copies of its buffers");
  }
}

}  // namespace

Config config_of(const BoundPlan& plan) {
  Config config;
  for (const ParameterSpec& parameter : plan.plan().space.parameters) {
    config[parameter.name] = plan.scope().at(parameter.name);
  }
  return config;
}

CallTuning::CallTuning(PlanPointer looked_up, std::span<const PassedBuffer> passed,
                       const std::filesystem::path& cache_folder)
    : looked_up_(std::move(looked_up)) {
  try {
    open(passed, cache_folder);
    read_cache();
    publish();
  } catch (const Error& error) {
    publish(error.what());
  }
}

void CallTuning::open(std::span<const PassedBuffer> passed,
                      const std::filesystem::path& cache_folder) {
  const BoundPlan& plan = *looked_up_;
  const ChosenProblem& problem = plan.problem();
  std::set<std::string> names;
  for (std::size_t index = 0; index < passed.size(); ++index) {
    if (passed[index].memory != nullptr) names.insert(plan.buffers()[index].spec.name);
  }
  require_tunable(plan, problem, names);
  default_ = plan.with_default();
  if (!default_) default_ = looked_up_;
  const Config offered = config_of(plan);
  const Config untuned = config_of(*default_);
  const auto wanted = layout(plan, offered, passed);
  const auto fits = [&](const Config& config) { return layout(plan, config, passed) == wanted; };
  if (!fits(untuned)) throw Error("the default needs buffers of other sizes");
  candidates_.emplace(plan.plan(), plan.device(), problem.entries, offered,
                      [&](const Config& config) { return config != untuned && fits(config); });

  // An export with other candidates starts the tuning afresh.
  std::string call_key = to_text(plan.plan().sizes) + "\n" + to_text(untuned);
  for (const std::string& name : names) call_key += "\n" + name;
  for (const Config& config : candidates_->configs()) call_key += "\n" + to_text(config);
  cache_.emplace(
      cache_folder,
      problem_id(problem.entries.front()) + plan.device().identity() + "\n" + plan.device().driver,
      call_key);
}

void CallTuning::read_cache() {
  trials_ = cache_->read();
  const auto is_shipped = [&](const OnlineTrial& trial) {
    return std::ranges::count(candidates_->configs(), trial.config) > 0;
  };
  if (!std::ranges::all_of(trials_, is_shipped)) trials_.clear();
}

std::optional<Config> CallTuning::next_candidate() const {
  return candidates_->next(trials_,
                           [&](const Config& config) { return cache_->is_marked(config); });
}

const CallTuning::PlanPointer& CallTuning::plan_with(const Config& config) {
  if (config == config_of(*looked_up_)) return looked_up_;
  PlanPointer& plan = plans_[config];
  if (!plan) {
    plan = std::make_shared<const BoundPlan>(looked_up_->plan(), looked_up_->device(),
                                             Choice{config}, looked_up_->source(), nullptr);
  }
  return plan;
}

CallTuning::PlanPointer CallTuning::advance(cl_command_queue queue,
                                            std::span<const PassedBuffer> passed,
                                            ProgramCache& programs) {
  std::unique_lock state_lock(state_mutex_);
  if (state_.finished) return current_;
  const std::unique_lock work_lock(work_mutex_, std::try_to_lock);
  if (!work_lock) return current_;
  state_lock.unlock();
  try {
    const auto lock = cache_->try_lock();
    read_cache();
    if (lock) try_next(queue, passed, programs);
    // Without the lock, a mark may be that of a trial that is under way.
    is_exhausted_ = lock ? !next_candidate() : trials_.size() >= most_online_trials;
    publish();
  } catch (const Error& error) {
    publish(error.what());
  } catch (const std::bad_alloc&) {
    publish("the host has too little memory for copies of its buffers");
  }
  return current_;
}

void CallTuning::try_next(cl_command_queue queue, std::span<const PassedBuffer> passed,
                          ProgramCache& programs) {
  const std::optional<Config> config = next_candidate();
  if (!config) return;
  CallTrial trial(default_, queue, passed, programs);
  if (!trial.can_check()) {
    if (++fruitless_calls_ < most_online_trials) return;
    throw Error("the data of its calls are too plain to show a wrong result");
  }
  if (trials_.empty()) trial.require_steady_default();
  OnlineTrial* leader = nullptr;
  while ((leader = leader_of(trials_)) != nullptr) {
    const std::optional<std::string> fault = trial.set_leader(plan_with(leader->config));
    if (!fault) break;
    leader->failure = *fault;
    cache_->write(trials_);
  }

  TrialOutcome outcome;
  cache_->mark(*config);
  try {
    outcome = trial.run(plan_with(*config));
  } catch (...) {
    cache_->unmark(*config);
    throw;
  }
  const double speedup = outcome.lead * (leader != nullptr ? leader->speedup : 1);
  trials_.push_back({*config, speedup, outcome.takes_lead, outcome.failure});
  cache_->unmark(*config);
  cache_->write(trials_);
}

void CallTuning::publish(const std::string& why_stopped) {
  const OnlineTrial* leader = leader_of(trials_);
  PlanPointer plan = leader != nullptr ? plan_with(leader->config) : default_;
  // Where nothing can be tried, a call runs what it would have run without tuning.
  if (!why_stopped.empty() && trials_.empty() &&
      !(cache_ && cache_->is_marked(config_of(*looked_up_)))) {
    plan = looked_up_;
  }
  TuningState state{.finished = !why_stopped.empty() || is_exhausted_,
                    .tried = trials_.size(),
                    .speedup = leader != nullptr ? leader->speedup : 1,
                    .config = to_text(config_of(*plan))};
  const auto failed = std::ranges::count_if(
      trials_, [](const OnlineTrial& trial) { return !trial.failure.empty(); });
  state.description = std::to_string(trials_.size()) + " tried, of which " +
                      std::to_string(failed) + " failed; it runs " +
                      (plan == default_ ? "the default, " : "") + state.config;
  if (!why_stopped.empty()) state.description += "; it is not tuned further: " + why_stopped;
  if (state.finished) plans_.clear();
  const std::lock_guard lock(state_mutex_);
  current_ = std::move(plan);
  state_ = std::move(state);
}

TuningState CallTuning::state() const {
  const std::lock_guard lock(state_mutex_);
  return state_;
}

}  // namespace ocltune
