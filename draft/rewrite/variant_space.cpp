#include "ocltune/draft/rewrite/variant_space.hpp"

#include <fmt/args.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace ocltune {
namespace {

using Merging = syntax::KernelVariants::Merging;

/// More rows than this spill registers on every device, and take long to compile.
constexpr int max_rows = 16;
/// A CPU's driver keeps them on a thread's stack, for a whole work-group.
constexpr std::size_t max_private_bytes = 16'384;

}  // namespace

std::string free_name(std::string wanted, std::set<std::string>& taken) {
  while (!taken.insert(wanted).second) wanted.insert(0, "NEW_");
  return wanted;
}

VariantSpace::VariantSpace(Plan& plan, const syntax::KernelVariants& variants,
                           std::size_t dimensions, std::string toggle, std::string suffix,
                           std::set<std::string>& taken)
    : plan_(plan),
      variants_(variants),
      dimensions_(dimensions),
      toggle_(std::move(toggle)),
      suffix_(std::move(suffix)),
      taken_(taken) {
  for (const char* name :
       {"VECTOR", "MERGE_X", "MERGE_Y", "MERGE_Z", "UNROLL", "LOCAL_X", "LOCAL_SIZE"}) {
    names_[name] = "1";
  }
  for (const char* name : {"STRIDED", "SWAP", "VECTOR_MATH"}) names_[name] = "0";
  if (variants.merging != Merging::none) add_merging();
  if (variants.merging == Merging::freely) add_groups();
  if (variants.can_unroll)
    add("UNROLL", "[1, 4]", "[1, 4]", variants.has_lockstep ? "{VECTOR} == 1" : "");
}

std::string VariantSpace::filled(const std::string& text) const {
  fmt::dynamic_format_arg_store<fmt::format_context> arguments;
  for (const auto& [name, given] : names_) arguments.push_back(fmt::arg(name.c_str(), given));
  return fmt::vformat(text, arguments);
}

void VariantSpace::add(const std::string& name, const std::string& on_cpu,
                       const std::string& elsewhere, const std::string& when) {
  const std::string values =
      on_cpu == elsewhere ? on_cpu
                          : fmt::format("{} if device.type == 'cpu' else {}", on_cpu, elsewhere);
  const std::string condition = when.empty() ? toggle_ : toggle_ + " and " + filled(when);
  names_[name] = free_name(name + suffix_, taken_);
  plan_.space.parameters.push_back({names_[name], Expression(values), Expression(condition)});
}

void VariantSpace::require(const std::string& condition) {
  const std::string text = fmt::format("not {} or {}", toggle_, condition);
  if (std::ranges::count(plan_.space.constraints, text, &Expression::text) > 0) return;
  plan_.space.constraints.emplace_back(text);
}

void VariantSpace::add_merging() {
  // A GPU runs its work-items as the lanes of a vector already.
  if (variants_.has_lockstep) add("VECTOR", "[1, 8, 16]", "[1]");
  add("MERGE_X", "[1, 2, 4, 8]", "[1, 2, 4, 8]");
  add("STRIDED", "[0]", "[0, 1]", "{MERGE_X} > 1");
  if (dimensions_ > 1) add("MERGE_Y", "[1, 4, 8]", "[1, 2, 4, 8]");
  if (dimensions_ > 2) add("MERGE_Z", "[1, 2]", "[1, 2, 4]");
  if (variants_.can_swap) add("SWAP", variants_.needs_swap ? "[1]" : "[0, 1]", "[0, 1]");
  if (variants_.has_lockstep && variants_.has_inexact_math) {
    add("VECTOR_MATH", "[1, 0]", "[0]", "{VECTOR} > 1");
  }
  if (dimensions_ > 1)
    require(filled("{MERGE_X} * {MERGE_Y} * {MERGE_Z} <= ") + std::to_string(max_rows));
  // Narrow vectors suit gathers, which gain nothing from many rows.
  if (variants_.has_lockstep) require(filled("{VECTOR} == 1 or 4 * {MERGE_X} <= {VECTOR}"));
  if (variants_.private_bytes > 0) {
    require(filled("{VECTOR} * {MERGE_X} * {MERGE_Y} * {MERGE_Z} <= ") +
            std::to_string(std::max<std::size_t>(1, max_private_bytes / variants_.private_bytes)));
  }
}

void VariantSpace::add_groups() {
  // A CPU needs many groups to share out, and gains nothing from large ones.
  add("LOCAL_SIZE", dimensions_ == 1 ? "[2, 16]" : "[16]", "[64, 128, 256]");
  plan_.launch_only.insert(names_["LOCAL_SIZE"]);
  require(filled("{LOCAL_SIZE} <= device.max_work_group_size"));
  if (dimensions_ == 1) {
    names_["LOCAL_X"] = names_["LOCAL_SIZE"];
    return;
  }
  add("LOCAL_X", "[2, 16]", "[16, 32, 64]");
  plan_.launch_only.insert(names_["LOCAL_X"]);
}

std::string VariantSpace::macro_lines() const {
  return filled(
      "#define OT_WIDTH {VECTOR}\n#define OT_MERGE_X {MERGE_X}\n#define OT_MERGE_Y {MERGE_Y}\n"
      "#define OT_MERGE_Z {MERGE_Z}\n#define OT_STRIDED {STRIDED}\n#define OT_SWAP {SWAP}\n"
      "#define OT_UNROLL_COUNT {UNROLL}\n#define OT_VECTOR_MATH {VECTOR_MATH}\n");
}

Step VariantSpace::launch(const Step& original) {
  Step step = original;
  step.kernel = syntax::variant_name(original.kernel);
  if (variants_.merging == Merging::none) return step;
  const auto along = [&](const std::vector<Expression>& sizes, std::size_t axis) {
    const std::string& own = sizes[axis].text();
    if (!variants_.can_swap || axis > 1) return own;
    return fmt::format("({}) if {} else ({})", sizes[1 - axis].text(), names_["SWAP"], own);
  };
  step.local.resize(dimensions_);
  for (std::size_t axis = 0; axis < dimensions_; ++axis) {
    const std::string range = along(original.global, axis);
    const std::string factor =
        filled(std::array{"{VECTOR} * {MERGE_X}", "{MERGE_Y}", "{MERGE_Z}"}[axis]);
    if (!original.offset.empty()) step.offset[axis] = Expression(along(original.offset, axis));
    if (variants_.merging == Merging::within_group) {
      const std::string group = along(original.local, axis);
      require(fmt::format("({}) % ({}) == 0", group, factor));
      step.global[axis] = Expression(fmt::format("({}) // ({})", range, factor));
      step.local[axis] = Expression(fmt::format("({}) // ({})", group, factor));
      continue;
    }
    const std::string group =
        filled(std::array{"{LOCAL_X}", "{LOCAL_SIZE} // {LOCAL_X}", "1"}[axis]);
    step.global[axis] =
        Expression(fmt::format("round_up(ceil_div({}, {}), {})", range, factor, group));
    step.local[axis] = Expression(group);
    step.args.push_back({Argument::Kind::value, "", {Scalar::u64}, {Expression(range)}});
  }
  return step;
}

}  // namespace ocltune
