#include "ocltune/draft/rewrite/variant_space.hpp"

#include <fmt/args.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace ocltune {
namespace {

using Merging = syntax::KernelVariants::Merging;

/// More rows than this spill registers on every device, and take long to compile.
constexpr std::size_t max_rows = 16;
/// In nodes, over all rows. A build then takes a second or two.
constexpr std::size_t max_code_size = 4000;
/// A CPU's driver keeps them on a thread's stack, for a whole work-group.
constexpr std::size_t max_private_bytes = 16'384;

bool must_be_exact(const PlanBuffer& buffer) {
  return buffer.tolerance && buffer.tolerance->absolute == 0 && buffer.tolerance->relative == 0;
}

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
  if (!variants.can_unroll) return;
  add("UNROLL", "[1, 8]", "[1, 4]");
  // Many rows keep a core busy as they are, and copies of them take long to compile.
  if (variants.has_lockstep) {
    require(filled("{UNROLL} * {MERGE_X} * {MERGE_Y} * {MERGE_Z} <= 16"));
  }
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
  parameters_.insert(name);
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
  // A vector function may differ in its last bit for so few inputs that no check meets one.
  if (const std::set<int>& levels = variants_.vector_math_levels;
      variants_.has_lockstep && !levels.empty() &&
      std::ranges::none_of(plan_.buffers, must_be_exact)) {
    add("VECTOR_MATH", fmt::format("[{}, 0]", fmt::join(levels.rbegin(), levels.rend(), ", ")),
        "[0]", "{VECTOR} > 1");
  }
  const std::size_t rows =
      variants_.has_lockstep ? max_code_size / (variants_.code_size + 1) : max_rows;
  require(filled("{MERGE_X} * {MERGE_Y} * {MERGE_Z} <= ") +
          std::to_string(std::clamp<std::size_t>(rows, 4, max_rows)));
  // Narrow vectors suit gathers, which gain nothing from many rows.
  if (variants_.has_lockstep) require(filled("{VECTOR} == 1 or 4 * {MERGE_X} <= {VECTOR}"));
  if (variants_.private_bytes > 0) {
    require(filled("{VECTOR} * {MERGE_X} * {MERGE_Y} * {MERGE_Z} <= ") +
            std::to_string(std::max<std::size_t>(1, max_private_bytes / variants_.private_bytes)));
  }
}

void VariantSpace::add_groups() {
  // A CPU needs many groups to share out, and gains little from large ones.
  add("LOCAL_SIZE", dimensions_ == 1 ? "[8, 1, 64]" : "[16]", "[64, 128, 256]");
  plan_.launch_only.insert(names_["LOCAL_SIZE"]);
  require(filled("{LOCAL_SIZE} <= device.max_work_group_size"));
  if (dimensions_ == 1) {
    names_["LOCAL_X"] = names_["LOCAL_SIZE"];
  } else {
    add("LOCAL_X", "[16, 2]", "[32, 16, 64]");
    plan_.launch_only.insert(names_["LOCAL_X"]);
  }
  // Without vectors of its own, a variant needs enough work-items for the driver to make some.
  if (variants_.has_lockstep) require(filled("{VECTOR} > 1 or {LOCAL_X} >= 8"));
}

std::vector<Config> VariantSpace::promising(bool is_cpu, double items) const {
  // Each is the vector's width, the factors along x and y, and the unroll count.
  using Form = std::array<int, 4>;
  const std::vector<Form> forms =
      is_cpu
          ? std::vector<Form>{{16, 1, 4, 1}, {16, 4, 1, 1}, {8, 1, 4, 1}, {16, 1, 1, 1},
                              {1, 1, 1, 1},  {8, 1, 1, 1},  {1, 1, 4, 1}}
          : std::vector<Form>{{1, 1, 4, 4}, {1, 4, 1, 1}, {1, 1, 1, 4}, {1, 4, 4, 1}, {1, 2, 1, 4}};
  // On a CPU, a short range needs small groups to keep every core busy.
  const int along_one_axis = items >= (1 << 18) ? 64 : (items >= (1 << 13) ? 8 : 1);
  std::vector<Config> configs;
  const auto add_config = [&](const Form& form, const Config& further) {
    const int cpu_group = dimensions_ > 1 ? 16 : (form[0] == 1 ? 64 : along_one_axis);
    Config all = {{"VECTOR", form[0]},         {"MERGE_X", form[1]},
                  {"MERGE_Y", form[2]},        {"UNROLL", form[3]},
                  {"STRIDED", is_cpu ? 0 : 1}, {"LOCAL_SIZE", is_cpu ? cpu_group : 128}};
    for (const auto& [name, value] : further) all[name] = value;
    Config own;
    for (const auto& [name, value] : all) {
      if (parameters_.contains(name)) own[names_.at(name)] = value;
    }
    if (std::ranges::count(configs, own) == 0) configs.push_back(std::move(own));
  };
  // These can decide more than the form does, so each gets an early try.
  add_config(forms[0], {});
  add_config(forms[0], {{"SWAP", 1}});
  if (is_cpu && variants_.vector_math_levels.size() > 1) add_config(forms[0], {{"VECTOR_MATH", 1}});
  if (is_cpu) add_config(forms[0], {{"VECTOR_MATH", 0}});
  for (const Form& form : forms) add_config(form, {});
  return configs;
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
