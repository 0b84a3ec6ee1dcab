#include "ocltune/layer/winner.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <tuple>

#include "ocltune/runtime/hash.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::layer {
namespace {

constexpr std::size_t most_replacements = 16'384;

bool is_same_argument(const Argument& left, const Argument& right) {
  const auto parts = [](const Argument& argument) {
    return std::tie(argument.kind, argument.name, argument.bytes, argument.type.scalar,
                    argument.type.lanes, argument.sampler.normalized, argument.sampler.addressing,
                    argument.sampler.is_linear);
  };
  return parts(left) == parts(right) &&
         std::ranges::equal(left.values, right.values, {}, &Expression::text, &Expression::text);
}

/// Which of the program's arguments this one of `step` is, if any.
std::optional<std::size_t> origin_of(const Step& step, std::size_t index, const Step& captured) {
  const auto is_it = [&](const Argument& own) { return is_same_argument(own, step.args[index]); };
  if (index < captured.args.size() && is_it(captured.args[index])) return index;
  const auto found = std::ranges::find_if(captured.args, is_it);
  if (found == captured.args.end()) return std::nullopt;
  return found - captured.args.begin();
}

std::set<std::string> deciding_names(const Plan& plan) {
  std::vector<Expression> used = plan.space.constraints;
  for (const Define& define : plan.space.defines) used.push_back(define.value);
  for_each_step(plan.launches, "", [&](const Step& step, const std::string&) {
    Step rest = step;
    rest.args.clear();
    for (std::size_t index = 0; index < step.args.size(); ++index) {
      if (!origin_of(step, index, plan.captured->launch)) rest.args.push_back(step.args[index]);
    }
    std::ranges::copy(expressions_of(rest), std::back_inserter(used));
  });
  std::set<std::string> names;
  for (const Expression& expression : used) {
    names.insert(expression.names().begin(), expression.names().end());
  }
  return names;
}

/// The kernels of one program share its variables, which a second build would not.
void refuse_program_variables(cl_program program, cl_device_id device) {
  std::size_t bytes = 0;
  const auto build_info = [&](cl_program handle, cl_uint what, auto... answer) {
    return driver.clGetProgramBuildInfo(handle, device, what, answer...);
  };
  build_info(program, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE, sizeof bytes, &bytes, nullptr);
  const std::string options = ask_text(build_info, program, CL_PROGRAM_BUILD_OPTIONS);
  // Some drivers count constants too, which are all that OpenCL C 1 allows.
  if (bytes > 0 && options.find("-cl-std=") != std::string::npos &&
      options.find("-cl-std=CL1") == std::string::npos) {
    throw Error("its program has variables of its own, which another build would not share");
  }
}

}  // namespace

cl_int Replacement::enqueue(const Kernel& kernel, Enqueue call) const {
  for (cl_uint index = 0; built != nullptr && index < passed_on.size(); ++index) {
    const KernelArgument& argument =
        passed_on[index] ? kernel.arguments().at(*passed_on[index]) : computed[index];
    KernelArgument& last = built->arguments[index];
    // A new buffer may have the handle of an old one, so only values are left as they are.
    const bool is_value = argument.resource.form.kind == ArgumentForm::Kind::value;
    if (is_value && last.bytes == argument.bytes) continue;
    last.bytes.clear();
    const cl_int result = argument.pass_to(built->kernel.get(), index);
    if (result != CL_SUCCESS) return result;
    if (is_value) last.bytes = argument.bytes;
  }
  if (built != nullptr) call.kernel = built->kernel.get();
  call.dimensions = static_cast<cl_uint>(global.size());
  call.global = global.data();
  call.local = local.empty() ? nullptr : local.data();
  call.offset = offset.empty() ? nullptr : offset.data();
  return call.send();
}

Winner::Winner(const BestEntry& entry, const Layout& layout, cl_device_id device, DeviceInfo info)
    : entry_(entry), device_(device), info_(std::move(info)), verified_(entry, layout) {
  for (const Expression& length : entry.plan.captured->launch.global) {
    timed_items_ *= length.evaluate(entry.plan.sizes).number();
  }
  const std::set<std::string> names = deciding_names(entry.plan);
  for (std::size_t at = 0; at < verified_.size_names().size(); ++at) {
    if (names.contains(verified_.size_names()[at])) deciding_.push_back(at);
  }
}

double Winner::distance_to(const Enqueue& call) const {
  double ratio = 1 / timed_items_;
  for (cl_uint axis = 0; axis < call.dimensions; ++axis) {
    ratio *= static_cast<double>(call.global[axis]);
  }
  return std::max(ratio, 1 / ratio);
}

Replacement& Winner::replacement(const std::vector<Value>& sizes, cl_kernel original,
                                 BuiltKernels& built) {
  key_.clear();
  for (const std::size_t at : deciding_) key_.push_back(sizes[at]);
  if (const auto known = replacements_.find(key_); known != replacements_.end()) {
    return known->second;
  }
  if (replacements_.size() == most_replacements) replacements_.clear();
  Scope named = entry_.plan.sizes;
  for (std::size_t at = 0; at < sizes.size(); ++at) named[verified_.size_names()[at]] = sizes[at];
  try {
    return replacements_.emplace(key_, prepare(named, original, built)).first->second;
  } catch (const Error& error) {
    return replacements_[key_] = {.refusal = error.what()};
  }
}

Replacement Winner::prepare(const Scope& sizes, cl_kernel original, BuiltKernels& built) const {
  const Plan& plan = entry_.plan;
  const CapturedLaunch& captured = *plan.captured;
  const Scope constants = constants_of(sizes, info_);
  if (const auto broken = broken_constraint(plan.space, constants, entry_.config)) {
    throw Error("the constraint '" + *broken + "' excludes the winner");
  }
  const Scope scope = full_scope(plan.space, constants, entry_.config);
  std::vector<Launch> launches;
  walk_launches(plan.launches, scope, {[&](const Launch& launch) { launches.push_back(launch); }});
  if (launches.size() != 1 || !plan.setup.empty() ||
      !std::ranges::all_of(plan.launches, &Step::is_launch)) {
    throw Error("the winner is not a single launch");
  }
  const Launch& launch = launches.front();
  if (const auto obstacle = launch_obstacle(launch.global, launch.local, 0, info_)) {
    throw Error(*obstacle);
  }
  Replacement replacement{.global = launch.global, .local = launch.local, .offset = launch.offset};
  bind_arguments(launch, replacement);

  const bool has_own_arguments =
      std::ranges::equal(launch.step.args, captured.launch.args, is_same_argument);
  if (captured.source.empty() && launch.step.kernel == captured.launch.kernel &&
      has_own_arguments) {
    return replacement;
  }
  const Scope verified_scope =
      full_scope(plan.space, constants_of(plan.sizes, info_), entry_.config);
  if (captured.between &&
      build_options(plan, launch.step, scope) != build_options(plan, launch.step, verified_scope)) {
    throw Error("the winner would need a build for each value of a scalar");
  }
  replacement.built = &build(launch.step, scope, original, built);
  replacement.built->arguments.resize(launch.args.size());
  return replacement;
}

void Winner::bind_arguments(const Launch& launch, Replacement& replacement) const {
  using Kind = ArgumentForm::Kind;
  for (std::size_t index = 0; index < launch.args.size(); ++index) {
    const BoundArgument& bound = launch.args[index];
    KernelArgument& computed = replacement.computed.emplace_back();
    if (replacement.passed_on.emplace_back(
            origin_of(launch.step, index, entry_.plan.captured->launch))) {
      continue;
    }
    const Argument::Kind kind = bound.declared.kind;
    if (kind == Argument::Kind::local || kind == Argument::Kind::null) {
      const std::size_t bytes = kind == Argument::Kind::null ? sizeof(void*) : bound.local_bytes;
      computed.resource = {.form = {.kind = Kind::empty}, .extents = {bytes}};
    } else if (kind == Argument::Kind::value || kind == Argument::Kind::bytes) {
      const std::string& bytes =
          kind == Argument::Kind::value ? bound.value : argument_bytes(entry_.plan, bound.declared);
      computed = {{.form = {.kind = Kind::value}}, {bytes.begin(), bytes.end()}};
    } else {
      throw Error("the winner takes a buffer or a sampler that the program does not pass");
    }
  }
}

BuiltKernel& Winner::build(const Step& step, const Scope& scope, cl_kernel original,
                           BuiltKernels& built) const {
  const Plan& plan = entry_.plan;
  const std::string& source = plan.generated ? plan.generated->text : plan.captured->source;
  if (source.empty()) throw Error("the winner's source is missing");
  refuse_program_variables(ask<cl_program>(driver.clGetKernelInfo, original, CL_KERNEL_PROGRAM),
                           device_);
  const std::string options = build_options(plan, step, scope);
  const auto [found, is_new] =
      built.try_emplace({device_, content_hash(source) + step.kernel + " " + options});
  if (is_new) {
    const char* text = source.c_str();
    const Owned<cl_program> program(driver.clCreateProgramWithSource(
        ask<cl_context>(driver.clGetKernelInfo, original, CL_KERNEL_CONTEXT), 1, &text, nullptr,
        nullptr));
    // Some compilers print their warnings, and the streams are the program's.
    if (program && driver.clBuildProgram(program.get(), 1, &device_, (options + " -w").c_str(),
                                         nullptr, nullptr) == CL_SUCCESS) {
      found->second.kernel.reset(
          driver.clCreateKernel(program.get(), step.kernel.c_str(), nullptr));
    }
  }
  if (!found->second.kernel) throw Error("the winner does not build");
  return found->second;
}

}  // namespace ocltune::layer
