#include "ocltune/measure/workloads/argument_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "ocltune/device/failure.hpp"
#include "ocltune/device/type_size.hpp"
#include "ocltune/problem/source/program_part.hpp"
#include "ocltune/problem/source/source_outline.hpp"
#include "ocltune/runtime/images.hpp"
#include "ocltune/runtime/plan_runner.hpp"
#include "ocltune/runtime/stored_type.hpp"

namespace ocltune {
namespace {

/// What the kernel declares.
struct Declared {
  Argument::Kind kind;
  /// Where the source uses a typedef, this is the typedef's name.
  std::string type_name;
  bool is_image = false;
};

bool names_an_image(const std::string& type_name) {
  static const std::set<std::string> names = {"image1d_t", "image1d_array_t", "image1d_buffer_t",
                                              "image2d_t", "image2d_array_t", "image3d_t"};
  return names.contains(type_name);
}

/// Nothing where the driver does not say.
std::optional<Declared> declared_argument(const cl::Kernel& kernel, cl_uint index) {
  try {
    const cl_uint space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
    const std::string name = name_in_source(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index));
    const cl_uint access = kernel.getArgInfo<CL_KERNEL_ARG_ACCESS_QUALIFIER>(index);
    if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) return {{Argument::Kind::local, name}};
    if (names_an_image(name) || (access != CL_KERNEL_ARG_ACCESS_NONE && !name.ends_with('*'))) {
      return {{Argument::Kind::buffer, name, true}};
    }
    if (name == "sampler_t") return {{Argument::Kind::sampler, name}};
    return {
        {space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? Argument::Kind::value : Argument::Kind::buffer,
         name}};
  } catch (const cl::Error&) {
    return std::nullopt;
  }
}

bool has_kind(const Argument& given, const Declared& declared) {
  using Kind = Argument::Kind;
  if (given.kind == Kind::bytes) return declared.kind == Kind::value;
  if (given.kind == Kind::null) return declared.kind == Kind::buffer && !declared.is_image;
  // A sampler's typedef looks like a struct's.
  if (given.kind == Kind::sampler && declared.kind == Kind::value) {
    return !find_element_type(declared.type_name);
  }
  return given.kind == declared.kind;
}

const char* kind_text(const Declared& declared) {
  switch (declared.kind) {
    case Argument::Kind::buffer:
      return declared.is_image ? "an image's name" : "a buffer's name";
    case Argument::Kind::local:
      return "local memory, as {\"local\": bytes}";
    case Argument::Kind::sampler:
      return "a sampler, such as {\"sampler\": {\"filter\": \"linear\"}}";
    default:
      return "a value, such as {\"int\": \"n\"}";
  }
}

bool differs(ElementType given, const std::optional<ElementType>& taken) {
  return taken &&
         (is_real(taken->scalar) != is_real(given.scalar) || taken->bytes() != given.bytes());
}

std::optional<std::string> value_misfit(const Argument& given, const Declared& declared,
                                        const Step& launch, const Scope& scope,
                                        const WorkloadContext& context) {
  const Plan& plan = context.problem.plan;
  const auto resolved_in = [&](const Scope& values) {
    return underlying_type(*context.session, context.problem.source,
                           run_options(plan, launch, values), declared.type_name);
  };
  std::optional<ElementType> type = find_element_type(declared.type_name);
  const bool is_typedef = !type;
  if (is_typedef) {
    // The session keeps the default's build, so asking there first costs one for all candidates.
    type = resolved_in(full_scope(plan.space, context.constants, context.default_config));
    if (differs(given.type, type)) type = resolved_in(scope);
  }
  if (!differs(given.type, type)) return std::nullopt;
  return fmt::format("is given as {}, but the kernel takes {}{}; change its type",
                     given.type.name(), is_typedef ? declared.type_name + ", which is " : "",
                     type->name());
}

std::optional<std::string> buffer_misfit(const PlanBuffer& buffer, const Declared& declared) {
  const std::optional<ElementType> type =
      find_element_type(declared.type_name.substr(0, declared.type_name.find('*')));
  // Bytes, halves and scratch memory are often read as something else, and floats as integers.
  const bool is_other_real = type && type->scalar >= Scalar::f32 && !buffer.scratch &&
                             size_of(buffer.type.scalar) >= 4 && buffer.type.scalar != type->scalar;
  const bool is_image = !buffer.image.empty();
  const bool is_other_image =
      names_an_image(declared.type_name) && declared.type_name != image_type_name(buffer);
  if (!is_other_real && !is_other_image && is_image == declared.is_image) return std::nullopt;
  return fmt::format("is {} in the kernel, but '{}' is {} of {}{}; make them agree",
                     declared.type_name, buffer.name, is_image ? "an image" : "a buffer",
                     buffer.type.name(), is_image ? " (" + image_type_name(buffer) + ")" : "");
}

}  // namespace

void check_arguments(const cl::Kernel& kernel, const Step& launch, const Scope& scope,
                     const WorkloadContext& context) {
  const cl_uint count = kernel.getInfo<CL_KERNEL_NUM_ARGS>();
  if (count != launch.args.size()) {
    throw Mismatch(
        fmt::format("kernel '{}' takes {} arguments, but its 'args' lists {}; make them agree",
                    launch.kernel, count, launch.args.size()));
  }
  const std::vector<PlanBuffer>& buffers = context.problem.plan.buffers;
  for (cl_uint index = 0; index < count; ++index) {
    const Argument& given = launch.args[index];
    const std::optional<Declared> declared = declared_argument(kernel, index);
    if (!declared) continue;
    std::optional<std::string> fault;
    if (!has_kind(given, *declared)) {
      fault =
          fmt::format("is {} in the kernel; give {}", declared->type_name, kind_text(*declared));
    } else if (given.kind == Argument::Kind::value) {
      fault = value_misfit(given, *declared, launch, scope, context);
    } else if (given.kind == Argument::Kind::buffer) {
      const auto buffer = std::ranges::find(buffers, given.name, &PlanBuffer::name);
      if (buffer != buffers.end()) {
        PlanBuffer stored = *buffer;
        stored.type = stored_type(stored, scope);
        fault = buffer_misfit(stored, *declared);
      }
    }
    if (fault)
      throw Mismatch(fmt::format("kernel '{}': args[{}] {}", launch.kernel, index, *fault));
  }
}

void check_byte_counts(const cl::Kernel& kernel, const Step& launch, const Scope& scope,
                       const WorkloadContext& context) {
  const Problem& problem = context.problem;
  for (cl_uint index = 0; index < launch.args.size(); ++index) {
    const Argument& argument = launch.args[index];
    if (argument.kind != Argument::Kind::bytes) continue;
    const std::optional<Declared> declared = declared_argument(kernel, index);
    if (!declared) continue;
    const std::optional<ElementType> type = find_element_type(declared->type_name);
    const std::size_t needed =
        type ? type->bytes()
             : type_size(*context.session, problem.source, run_options(problem.plan, launch, scope),
                         declared->type_name);
    const std::size_t given = argument_bytes(problem.plan, argument).size();
    if (needed == 0 || given == needed) continue;
    throw Error(fmt::format(
        "kernel '{}': args[{}]: {} holds {} bytes, but a {} takes {}; save it with its padding",
        launch.kernel, index, argument.name.empty() ? "the list" : argument.name, given,
        declared->type_name, needed));
  }
}

}  // namespace ocltune
