#include "ocltune/measure/workloads/fresh_runner.hpp"

#include <algorithm>
#include <map>

#include "ocltune/problem/source/program_variables.hpp"
#include "ocltune/runtime/launches.hpp"

namespace ocltune {
namespace {

/// A loop may make thousands of passes, and the first few show as much as the rest.
constexpr int poisoned_passes = 3;

/// Before OpenCL C 2.0, which a build has to ask for, only constants have program scope.
bool may_have_variables(const std::vector<Step>& steps, const Scope& scope, const Plan& plan) {
  bool found = false;
  for_each_step(steps, "", [&](const Step& step, const std::string&) {
    const std::string options = step.is_launch() ? build_options(plan, step, scope) : "";
    const std::size_t standard = options.rfind("-cl-std=CL");
    found |= standard != std::string::npos && options.compare(standard + 10, 1, "1") != 0;
  });
  return found;
}

std::vector<Step> with_option(std::vector<Step> steps, const std::string& option) {
  for (Step& step : steps) {
    step.options += option;
    step.body = with_option(std::move(step.body), option);
  }
  return steps;
}

/// Real numbers may drift from run to run. Integers may be counters or indices, and what is read
/// back steers the launches.
bool may_run_on(const std::vector<Step>& steps, BufferSet& buffers) {
  bool reads_back = false;
  for_each_step(steps, "", [&](const Step& step, const std::string&) {
    reads_back |= step.is_read() || !step.while_flag.empty();
  });
  return !reads_back && std::ranges::none_of(buffers.all(), [](const auto& entry) {
    const BufferSpec& spec = entry.second.spec();
    return spec.is_writable() && entry.second.initial() && !is_real(spec.type.scalar);
  });
}

}  // namespace

FreshRunner::FreshRunner(const std::vector<Step>& steps, const Scope& scope,
                         const WorkloadContext& context)
    : steps_(steps),
      scope_(scope),
      context_(context),
      has_program_variables_(may_have_variables(steps, scope, context.problem.plan) &&
                             has_program_variables(context.problem.source)) {
  runner_.emplace(steps, scope, context);
}

void FreshRunner::run_repeatedly(BufferSet& buffers, std::size_t count) {
  if (!has_program_variables_ && may_run_on(steps_, buffers)) {
    return runner_->run_untimed(buffers.all(), count);
  }
  for (; count > 0; --count) run(buffers, 0);
}

Measurement FreshRunner::run(BufferSet& buffers, std::size_t poison_turn) {
  buffers.fit(scope_);
  if (has_program_variables_) {
    // Only a new program has new variables, and PoCL shares them among equal programs.
    static std::size_t programs = 0;
    const std::string option = " -DOCLTUNE_RUN=" + std::to_string(++programs);
    runner_.reset();
    renewed_steps_ = with_option(steps_, option);
    runner_.emplace(renewed_steps_, scope_, context_);
    buffers.run_setup(with_option(context_.problem.plan.setup, option), scope_);
  }
  buffers.restore(poison_turn);
  if (poison_turn == 0) return runner_->run(buffers.all());
  std::map<const Step*, int> passes;
  return runner_->run(buffers.all(), [&](const cl::Kernel& kernel, const Launch& launch) {
    if (++passes[&launch.step] > poisoned_passes) return;
    if (!local_poison_) local_poison_.emplace(*context_.session);
    local_poison_->enqueue_before(kernel, poison_turn);
  });
}

}  // namespace ocltune
