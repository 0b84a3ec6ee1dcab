#include "ocltune/kernels/clblast/clblast_problem.hpp"

#include <fmt/format.h>

#include "ocltune/clblast.h"
#include "ocltune/kernels/clblast/routine.hpp"
#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::blas {
namespace {

/// CLBlast's kernels index with int, in one buffer that holds padded copies of all three matrices.
constexpr double most_elements = 1 << 29;

void add_kernel(const Kernel& kernel, Plan& plan) {
  const std::string is_active = fmt::format("VARIANT == '{}'", kernel.variant);
  for (const Knob& knob : kernel.knobs) {
    plan.space.parameters.push_back(
        {knob.name, Expression(knob.values),
         Expression(knob.when == nullptr ? is_active : is_active + " and " + knob.when)});
  }
  // None binds the default, whose variant is not a kernel's.
  for (const char* constraint : kernel.constraints) {
    plan.space.constraints.emplace_back(
        fmt::format("VARIANT != '{}' or ({})", kernel.variant, constraint));
  }
  // CLBlast does the launching. This tells the search and the look-up of the work-group.
  Step& launch = plan.launches.emplace_back(Step{Expression(is_active), kernel.name});
  for (const char* size : kernel.global) launch.global.emplace_back(size);
  for (const char* size : kernel.local) launch.local.emplace_back(size);
}

Plan make_plan(const Routine& routine, const Scope& sizes) {
  Plan plan{.name = routine.name, .sizes = sizes};
  plan.space.parameters.push_back({"VARIANT", Expression(routine.variants)});
  for (const Kernel& kernel : routine.kernels) add_kernel(kernel, plan);
  if (routine.has_threshold) {
    plan.space.parameters.push_back(
        {threshold_name, Expression(fmt::format("[0, {}]", endless_threshold))});
    plan.space.constraints.emplace_back(
        fmt::format("VARIANT == '{}' or ({} == 0) == (VARIANT == '{}')", any_variant,
                    threshold_name, routine.kernels.front().variant));
  }
  Config& shipped = plan.stated_default.emplace();
  for (const ParameterSpec& parameter : plan.space.parameters) {
    shipped[parameter.name] = shipped_property(parameter.name);
  }
  shipped["VARIANT"] = to_literal(any_variant);
  return plan;
}

void check_size(const std::string& name, const Value& size) {
  const std::int64_t number = size.integer();
  if (name == "precision") {
    if (number != 32 && number != 64) throw Error("must be 32 (single) or 64 (double)");
  } else if (name == "transposed") {
    if (number != 0 && number != 1) throw Error("must be 0 or 1");
  } else if (number < 1) {
    throw Error("must be at least 1");
  }
}

Scope chosen_sizes(const Routine& routine, const Scope& given) {
  Scope sizes = routine.sizes;
  sizes["precision"] = 32;
  for (const auto& size : given) {
    if (!sizes.contains(size.first)) throw unknown_name("size", size.first, names_of(sizes));
    at_place("size " + size.first, [&] { check_size(size.first, size.second); });
    sizes[size.first] = size.second;
  }
  const Call call = routine.timed_call(sizes);
  for (const View& view : {call.a(), call.b(), call.c()}) {
    if (static_cast<double>(view.rows) * static_cast<double>(view.columns) > most_elements) {
      throw Error(fmt::format("a {} by {} matrix has more than 2^29 elements; use smaller sizes",
                              view.rows, view.columns));
    }
  }
  return sizes;
}

/// At the tuned sizes the workload makes the timed call alone, so a check has to differ from them.
std::vector<Scope> checks_beside(const Routine& routine, const Scope& sizes) {
  std::vector<Scope> checks = routine.check_sizes;
  for (Scope& check : checks) {
    if (with_sizes(sizes, check) == sizes) check["m"] = size_in(check, "m") + routine.period;
  }
  return checks;
}

}  // namespace

const Routine* find_routine(std::string_view name) {
  if (!name.starts_with("clblast-")) return nullptr;
  for (const Routine* routine : {&gemm_routine(), &gemv_routine(), &copy_routine()}) {
    if (routine->name == name) return routine;
  }
  return nullptr;
}

}  // namespace ocltune::blas

namespace ocltune {
namespace {

Problem clblast_problem(const std::string& name, const Scope& sizes,
                        const std::optional<std::filesystem::path>& /*input*/) {
  const blas::Routine* routine = blas::find_routine(name);
  const Scope chosen = at_place(name, [&] { return blas::chosen_sizes(*routine, sizes); });
  Problem problem{
      .origin = name,
      .plan = blas::make_plan(*routine, chosen),
      .source = OCLTUNE_CLBLAST_SOURCE,
      .check_sizes = blas::checks_beside(*routine, chosen),
      .counts = {Expression(routine->flops),
                 Expression(fmt::format("({}) * precision // 8", routine->elements_moved))},
      .workload = "clblast",
      .traits = {.has_build_options = false},
  };
  if (sizes.size() > sizes.count("precision")) return problem;
  problem.shapes = routine->shapes;
  if (routine->sweep_constraint != nullptr)
    problem.plan.space.constraints.emplace_back(routine->sweep_constraint);
  return problem;
}

}  // namespace

BuiltIn clblast_built_in() {
  return {{"clblast-gemm", "clblast-gemv", "clblast-copy"}, clblast_problem, clblast_workload()};
}

}  // namespace ocltune
