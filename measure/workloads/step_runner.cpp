#include "ocltune/measure/workloads/step_runner.hpp"

#include <fmt/format.h>

#include "ocltune/measure/workloads/argument_checks.hpp"
#include "ocltune/problem/source/source_scan.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

/// A line like a compiler's for each extension that the source needs and the device lacks.
std::string missing_features(const std::string& source, const DeviceInfo& device) {
  const std::vector<std::string> words = identifiers(without_comments(source));
  std::set<std::string> needed;
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (words[index] == "double") needed.insert("cl_khr_fp64");
    if (index > 0 && words[index - 1] == "EXTENSION" && words[index] != "all") {
      needed.insert(words[index]);
    }
  }
  std::string lines;
  for (const std::string& extension : needed) {
    if (!device.has_extension(extension))
      lines += "error: " + device.name + " lacks " + extension + "\n";
  }
  return lines;
}

/// In the order of the file. What the device cannot launch is not worth compiling, so this throws
/// Failure for it.
std::vector<const Step*> chosen_steps(const std::vector<Step>& steps, const Scope& scope,
                                      const DeviceInfo& device) {
  std::set<const Step*> chosen;
  walk_launches(
      steps, scope, {[&](const Launch& launch) {
        chosen.insert(&launch.step);
        if (const auto obstacle = launch_obstacle(launch.global, launch.local, 0, device)) {
          throw Failure(Status::launch_error, launch.step.kernel + ": " + *obstacle);
        }
      }});
  std::vector<const Step*> in_order;
  for_each_step(steps, "", [&](const Step& step, const std::string&) {
    if (chosen.contains(&step)) in_order.push_back(&step);
  });
  return in_order;
}

}  // namespace

StepRunner::StepRunner(const std::vector<Step>& steps, Scope scope, const WorkloadContext& context)
    : steps_(steps),
      scope_(std::move(scope)),
      context_(context),
      session_(*context.session),
      runner_(context.problem.plan, session_.context()(), *this) {
  std::map<std::string, int> uses;
  for_each_step(steps_, "", [&](const Step& step, const std::string&) {
    const int use = ++uses[step.kernel];
    labels_[&step] = use == 1 ? step.kernel : fmt::format("{} #{}", step.kernel, use);
  });
  for (const Step* step : chosen_steps(steps_, scope_, session_.info())) kernel_for(*step);
}

std::vector<ProgramText> StepRunner::programs(const std::vector<Step>& steps, const Scope& scope,
                                              const WorkloadContext& context) {
  const Problem& problem = context.problem;
  std::vector<ProgramText> all;
  for (const Step* step : chosen_steps(steps, scope, context.session->info())) {
    all.push_back({problem.source, run_options(problem.plan, *step, scope)});
  }
  return all;
}

const cl::Kernel& StepRunner::kernel_for(const Step& step) {
  if (const auto found = kernels_.find(&step); found != kernels_.end()) return found->second;
  const Problem& problem = context_.problem;
  try {
    const cl::Kernel built =
        session_.kernel(problem.source, run_options(problem.plan, step, scope_), step.kernel);
    check_arguments(built, step, scope_, context_);
    return kernels_[&step] = built;
  } catch (const Failure& failure) {
    if (failure.status() != Status::compile_error) throw;
    throw Failure(Status::compile_error,
                  missing_features(problem.source, session_.info()) + failure.what());
  }
}

void StepRunner::check_struct_sizes() const {
  for (const auto& [step, built] : kernels_) check_byte_counts(built, *step, scope_, context_);
}

BufferView StepRunner::buffer(const std::string& name) {
  const KernelBuffer& found = buffers_->at(name);
  return {found.argument()(), found.spec().type, found.bytes()};
}

void StepRunner::enqueue(cl_kernel /*kernel*/, const Launch& launch) {
  const cl::Kernel& built = kernel_for(launch.step);
  if (before_launch_) before_launch_(built, launch);
  session_.launch(built, launch.global, launch.local, labels_.at(&launch.step), launch.offset);
}

Measurement StepRunner::run(KernelBuffers& buffers, LaunchHook before_launch) {
  enqueue_run(buffers, std::move(before_launch));
  return session_.finish();
}

void StepRunner::run_untimed(KernelBuffers& buffers, std::size_t count) {
  for (; count > 0; --count) enqueue_run(buffers, {});
  session_.abandon();
}

void StepRunner::enqueue_run(KernelBuffers& buffers, LaunchHook before_launch) {
  buffers_ = &buffers;
  before_launch_ = std::move(before_launch);
  try {
    Scope scope = scope_;
    final_names_ = runner_.run(steps_, scope);
  } catch (const ArgumentRefused& refusal) {
    throw Mismatch(refusal.what());
  } catch (const OpenClError& error) {
    throw cl::Error(error.code(), error.call());
  }
}

}  // namespace ocltune
