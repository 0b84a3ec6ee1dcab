#include "ocltune/tuner/workloads/step_runner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ocltune/space/error.hpp"
#include "ocltune/tuner/problem/source_scan.hpp"

namespace ocltune {
namespace {

/// A line for each extension that the source needs and the device lacks.
std::string missing_features(const std::string& source, const DeviceInfo& device) {
  const std::vector<std::string> words = identifiers(without_comments(source));
  std::set<std::string> needed;
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (words[index] == "double") needed.insert("cl_khr_fp64");
    if (index > 0 && words[index - 1] == "EXTENSION" && words[index] != "all")
      needed.insert(words[index]);
  }
  std::string lines;
  for (const std::string& extension : needed) {
    if (!device.has_extension(extension)) lines += device.name + " lacks " + extension + "\n";
  }
  return lines;
}

/// OpenCL checks only an argument's size, so an int passed for a float would go unnoticed.
void check_value_type(const cl::Kernel& kernel, const Step& step, cl_uint index) {
  const ElementType given = step.args[index].type;
  ElementType declared;
  try {
    declared = parse_element_type(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index));
  } catch (const std::exception&) {
    return;  // A typedef, or a driver that does not say.
  }
  if (is_real(declared.scalar) == is_real(given.scalar) && declared.bytes() == given.bytes())
    return;
  throw Mismatch(
      fmt::format("kernel '{}': args[{}] is given as {}, but the kernel takes {}; change its type",
                  step.kernel, index, given.name(), declared.name()));
}

void check_arguments(const cl::Kernel& kernel, const Step& step) {
  const cl_uint count = kernel.getInfo<CL_KERNEL_NUM_ARGS>();
  if (count != step.args.size()) {
    throw Mismatch(
        fmt::format("kernel '{}' takes {} arguments, but its 'args' lists {}; make them agree",
                    step.kernel, count, step.args.size()));
  }
  for (cl_uint index = 0; index < count; ++index) {
    if (step.args[index].kind == Argument::Kind::value) check_value_type(kernel, step, index);
  }
}

}  // namespace

StepRunner::StepRunner(const std::vector<Step>& steps, Scope scope, const WorkloadContext& context)
    : steps_(steps),
      scope_(std::move(scope)),
      problem_(context.problem),
      session_(*context.session),
      options_(build_options(problem_.plan, scope_) + " -cl-kernel-arg-info") {
  // What the device cannot launch is not worth compiling.
  walk_launches(steps_, scope_, {[&](const Launch& launch) {
                  if (const auto obstacle =
                          launch_obstacle(launch.global, launch.local, 0, session_.info())) {
                    throw Failure(Status::launch_error, launch.step.kernel + ": " + *obstacle);
                  }
                }});
  walk_launches(steps_, scope_, {[&](const Launch& launch) { kernel_for(launch.step); }});
}

const cl::Kernel& StepRunner::kernel_for(const Step& step) {
  if (const auto found = kernels_.find(&step); found != kernels_.end()) return found->second;
  try {
    const cl::Kernel kernel =
        session_.kernel(problem_.source, options_ + " " + step.options, step.kernel);
    check_arguments(kernel, step);
    return kernels_[&step] = kernel;
  } catch (const Failure& failure) {
    if (failure.status() != Status::compile_error) throw;
    throw Failure(Status::compile_error,
                  missing_features(problem_.source, session_.info()) + failure.what());
  }
}

void StepRunner::launch(const Launch& launch, KernelBuffers& buffers) {
  cl::Kernel kernel = kernel_for(launch.step);
  for (cl_uint index = 0; index < launch.args.size(); ++index) {
    const BoundArgument& argument = launch.args[index];
    const Argument::Kind kind = argument.declared.kind;
    try {
      if (kind == Argument::Kind::buffer) {
        kernel.setArg(index, buffers.at(argument.buffer).argument());
      } else if (kind == Argument::Kind::local) {
        kernel.setArg(index, argument.local_bytes, nullptr);
      } else {
        const std::string& bytes = kind == Argument::Kind::bytes
                                       ? problem_.files.at(argument.declared.name)
                                       : argument.value;
        kernel.setArg(index, bytes.size(), bytes.data());
      }
    } catch (const cl::Error& error) {
      throw Mismatch(
          fmt::format("kernel '{}': args[{}] is not of the kind or size that the kernel takes ({})",
                      launch.step.kernel, index, describe(error)));
    }
  }
  session_.launch(kernel, launch.global, launch.local);
}

Measurement StepRunner::run(KernelBuffers& buffers) {
  const LaunchVisitor visitor{.launch = [&](const Launch& bound) { launch(bound, buffers); },
                              .clear = [&](const std::string& flag) { buffers.at(flag).clear(); },
                              .is_set =
                                  [&](const std::string& flag) {
                                    return buffers.at(flag).read().find_first_not_of('\0') !=
                                           std::string_view::npos;
                                  }};
  final_names_ = walk_launches(steps_, scope_, visitor);
  return session_.finish();
}

}  // namespace ocltune
