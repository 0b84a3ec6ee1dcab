#include "ocltune/measure/workloads/step_runner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ocltune/device/type_size.hpp"
#include "ocltune/problem/source/source_outline.hpp"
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

/// What the kernel declares; nothing where the driver does not say.
struct Declared {
  Argument::Kind kind;
  std::string type_name;
};

std::optional<Declared> declared_argument(const cl::Kernel& kernel, cl_uint index) {
  try {
    const cl_uint space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
    std::string name = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index);
    if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) return {{Argument::Kind::local, name}};
    const bool is_value = space == CL_KERNEL_ARG_ADDRESS_PRIVATE && !name.starts_with("image");
    return {{is_value ? Argument::Kind::value : Argument::Kind::buffer, name}};
  } catch (const cl::Error&) {
    return std::nullopt;
  }
}

const char* kind_text(Argument::Kind kind) {
  if (kind == Argument::Kind::buffer) return "a buffer's name";
  return kind == Argument::Kind::local ? "local memory, as {\"local\": bytes}"
                                       : "a value, such as {\"int\": \"n\"}";
}

/// OpenCL checks only an argument's size, so an int passed for a float would go unnoticed.
std::optional<std::string> misfit(const Argument& given, const Declared& declared,
                                  const KernelBuffers& buffers) {
  const bool is_struct = given.kind == Argument::Kind::bytes;
  if ((is_struct ? Argument::Kind::value : given.kind) != declared.kind) {
    return fmt::format("is {} in the kernel; give {}", declared.type_name,
                       kind_text(declared.kind));
  }
  const std::optional<ElementType> type =
      find_element_type(declared.type_name.substr(0, declared.type_name.find('*')));
  if (given.kind == Argument::Kind::value && type &&
      (is_real(type->scalar) != is_real(given.type.scalar) ||
       type->bytes() != given.type.bytes())) {
    return fmt::format("is given as {}, but the kernel takes {}; change its type",
                       given.type.name(), type->name());
  }
  if (given.kind != Argument::Kind::buffer) return std::nullopt;
  const BufferSpec& buffer = buffers.at(given.name).spec();
  // Bytes, halves and scratch memory are often read as something else, and floats as integers.
  const bool is_other_real = type && type->scalar >= Scalar::f32 && !buffer.scratch &&
                             size_of(buffer.type.scalar) >= 4 && buffer.type.scalar != type->scalar;
  const bool is_image = declared.type_name.starts_with("image");
  if (!is_other_real && (is_image ? !buffer.image.empty() : buffer.image.empty() || !type)) {
    return {};
  }
  return fmt::format("is {} in the kernel, but '{}' is {} of {}; make them agree",
                     declared.type_name, buffer.name,
                     buffer.image.empty() ? "a buffer" : "an image", buffer.type.name());
}

void check_argument_count(const cl::Kernel& kernel, const Step& step) {
  const cl_uint count = kernel.getInfo<CL_KERNEL_NUM_ARGS>();
  if (count == step.args.size()) return;
  throw Mismatch(
      fmt::format("kernel '{}' takes {} arguments, but its 'args' lists {}; make them agree",
                  step.kernel, count, step.args.size()));
}

void check_argument_types(const cl::Kernel& kernel, const Step& step,
                          const KernelBuffers& buffers) {
  for (cl_uint index = 0; index < step.args.size(); ++index) {
    const std::optional<Declared> declared = declared_argument(kernel, index);
    if (const auto fault = declared ? misfit(step.args[index], *declared, buffers) : std::nullopt) {
      throw Mismatch(fmt::format("kernel '{}': args[{}] {}", step.kernel, index, *fault));
    }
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
  std::set<const Step*> chosen;
  walk_launches(steps_, scope_, {[&](const Launch& launch) {
                  chosen.insert(&launch.step);
                  if (const auto obstacle =
                          launch_obstacle(launch.global, launch.local, 0, session_.info())) {
                    throw Failure(Status::launch_error, launch.step.kernel + ": " + *obstacle);
                  }
                }});
  for (const Step* step : chosen) kernel_for(*step);
}

const cl::Kernel& StepRunner::kernel_for(const Step& step) {
  if (const auto found = kernels_.find(&step); found != kernels_.end()) return found->second;
  try {
    const cl::Kernel kernel =
        session_.kernel(problem_.source, options_ + " " + step.options, step.kernel);
    check_argument_count(kernel, step);
    const auto earlier = std::ranges::count_if(
        kernels_, [&](const auto& other) { return other.first->kernel == step.kernel; });
    labels_[&step] = earlier == 0 ? step.kernel : fmt::format("{} #{}", step.kernel, earlier + 1);
    return kernels_[&step] = kernel;
  } catch (const Failure& failure) {
    if (failure.status() != Status::compile_error) throw;
    throw Failure(Status::compile_error,
                  missing_features(problem_.source, session_.info()) + failure.what());
  }
}

void StepRunner::check_struct_sizes() const {
  for (const auto& [step, kernel] : kernels_) {
    for (cl_uint index = 0; index < step->args.size(); ++index) {
      const Argument& argument = step->args[index];
      if (argument.kind != Argument::Kind::bytes) continue;
      const std::optional<Declared> declared = declared_argument(kernel, index);
      if (!declared || declared->kind != Argument::Kind::value) continue;
      const std::size_t needed =
          type_size(session_, problem_.source, options_ + " " + step->options, declared->type_name);
      const std::size_t given = problem_.files.at(argument.name).size();
      if (needed == 0 || given == needed) continue;
      throw Error(fmt::format(
          "kernel '{}': args[{}]: {} holds {} bytes, but a {} takes {}; save it with its padding",
          step->kernel, index, argument.name, given, declared->type_name, needed));
    }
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
        const std::string_view bytes = kind == Argument::Kind::bytes
                                           ? problem_.files.at(argument.declared.name).view()
                                           : argument.value;
        kernel.setArg(index, bytes.size(), bytes.data());
      }
    } catch (const cl::Error& error) {
      throw Mismatch(
          fmt::format("kernel '{}': args[{}] is not of the kind or size that the kernel takes ({})",
                      launch.step.kernel, index, describe(error)));
    }
  }
  session_.launch(kernel, launch.global, launch.local, labels_.at(&launch.step));
}

Measurement StepRunner::run(KernelBuffers& buffers) {
  for (const auto& [step, kernel] : kernels_) check_argument_types(kernel, *step, buffers);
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
