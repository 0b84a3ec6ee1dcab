#include "ocltune/runtime/online/call_trial.hpp"

#include <algorithm>
#include <chrono>
#include <utility>
#include <vector>

#include "ocltune/runtime/checks/patterns.hpp"
#include "ocltune/runtime/checks/poison.hpp"
#include "ocltune/runtime/online/candidates.hpp"

namespace ocltune {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t fewest_rounds = 3;
constexpr std::size_t most_rounds = 30;
constexpr std::chrono::milliseconds race_time{100};
/// No further round could make up for being this much slower.
constexpr double hopeless_slowdown = 1.4;

/// A leader's checked runs go on for this long, to expose a race among its work-items.
constexpr std::chrono::milliseconds check_time{60};
constexpr std::size_t most_checked_runs = 200;
constexpr std::chrono::milliseconds further_inputs_time{200};

}  // namespace

CallTrial::CallTrial(PlanPointer default_plan, cl_command_queue queue,
                     std::span<const PassedBuffer> passed, ProgramCache& programs)
    : default_plan_(std::move(default_plan)),
      programs_(programs),
      queue_(create_object("clCreateCommandQueue", clCreateCommandQueue,
                           queue_info<cl_context>(queue, CL_QUEUE_CONTEXT),
                           queue_info<cl_device_id>(queue, CL_QUEUE_DEVICE),
                           CL_QUEUE_PROFILING_ENABLE)) {
  Contents contents = read_contents(*default_plan_, queue, passed);
  default_.emplace(default_plan_, queue_.get(), contents, programs_);
  real_.emplace(*default_plan_, *default_, std::move(contents));
}

DefaultResults* CallTrial::sample() {
  if (!sample_) {
    std::optional<Contents> contents = sample_contents(*default_plan_, real_->contents(), 0);
    if (!contents) return nullptr;
    sample_.emplace(*default_plan_, *default_, std::move(*contents));
  }
  return &*sample_;
}

bool CallTrial::can_check() {
  return real_->proves_something() || (sample() != nullptr && sample()->proves_something());
}

void CallTrial::require_steady_default() {
  for (std::optional<DefaultResults>* results : {&real_, &sample_}) {
    if (!*results) continue;
    if (const auto fault = (*results)->fault_of_default()) {
      throw Error("in its second run, the default " + *fault);
    }
  }
}

std::optional<std::string> CallTrial::start(std::optional<CopyRun>& run, const PlanPointer& plan) {
  try {
    run.emplace(plan, queue_.get(), real_->contents(), programs_);
    return real_->find_fault(*run, 0);
  } catch (const Error& error) {
    return std::string("cannot run: ") + error.what();
  }
}

std::optional<std::string> CallTrial::set_leader(const PlanPointer& leader) {
  std::optional<std::string> fault = start(leader_, leader);
  if (!fault) return fault;
  leader_.reset();
  require_steady_default();
  return fault;
}

TrialOutcome CallTrial::run(const PlanPointer& candidate) {
  TrialOutcome outcome;
  std::optional<CopyRun> run;
  std::optional<std::string> fault = start(run, candidate);
  if (!fault) {
    outcome.lead = race(*run);
    outcome.takes_lead = outcome.lead > least_online_lead;
    fault = outcome.takes_lead ? fault_as_leader(*run) : run->stray_write();
  }
  if (!fault) return outcome;
  run.reset();
  require_steady_default();
  return {.failure = *fault};
}

/// The two take turns, as a device's speed changes from call to call.
double CallTrial::race(CopyRun& candidate) {
  if (!leader_) default_->load(real_->contents());
  CopyRun& leader = leader_ ? *leader_ : *default_;
  // In rising order.
  std::vector<double> leads;
  const Clock::time_point end = Clock::now() + race_time;
  while (leads.size() < most_rounds) {
    const double leader_ms = leader.run_ms();
    const double lead = leader_ms / candidate.run_ms();
    leads.insert(std::ranges::upper_bound(leads, lead), lead);
    const bool is_late = Clock::now() > end;
    const bool is_hopeless = leads.back() * hopeless_slowdown < 1;
    if (leads.size() >= fewest_rounds ? is_late || is_hopeless : is_late && is_hopeless) break;
  }
  return leads[(leads.size() - 1) / 2];
}

std::optional<std::string> CallTrial::fault_as_leader(CopyRun& candidate) {
  const Clock::time_point end = Clock::now() + check_time;
  for (std::size_t run = 1; run <= poison_turns || (run <= most_checked_runs && Clock::now() < end);
       ++run) {
    // Further turns of poison would find nothing new, and cost time.
    if (auto fault = real_->find_fault(candidate, run < poison_turns ? run : 0)) return fault;
  }
  // The first calls' data may be too plain to show a fault, as an identity matrix is.
  if (sample() == nullptr) return std::nullopt;
  std::size_t output_bytes = 0;
  for (const BoundBuffer& buffer : default_plan_->buffers())
    output_bytes += buffer.spec.output ? buffer.bytes : 0;
  const std::uint64_t inputs = output_bytes > few_output_bytes ? 1 : inputs_for_few_outputs;
  for (std::uint64_t seed = 1;; ++seed) {
    candidate.load(sample_->contents());
    if (auto fault = sample_->find_fault(candidate, 0)) return fault;
    if (seed == inputs || Clock::now() > end + further_inputs_time) return std::nullopt;
    sample_.emplace(*default_plan_, *default_,
                    *sample_contents(*default_plan_, real_->contents(), seed));
  }
}

}  // namespace ocltune
