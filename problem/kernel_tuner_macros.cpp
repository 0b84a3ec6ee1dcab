#include "ocltune/problem/kernel_tuner_macros.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/problem/source/source_outline.hpp"
#include "ocltune/problem/source/source_scan.hpp"
#include "ocltune/runtime/launches.hpp"

namespace ocltune {
namespace {

/// How a source uses a name.
struct Uses {
  /// Besides `#define NAME`, `#ifdef NAME` and `#ifndef NAME`.
  int reads = 0;
  /// Of the reads, those in `#pragma unroll NAME`.
  int unrolls = 0;
  bool is_mentioned = false;
  bool is_defined = false;
  bool is_variable = false;
};

Uses find_uses(const Tokens& tokens, const std::string& name) {
  Uses uses;
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    if (tokens[at] != name) continue;
    const std::string& before = tokens[at - 1];
    uses.is_mentioned = true;
    uses.is_defined = uses.is_defined || before == "define";
    if (before == "define" || before == "ifdef" || before == "ifndef") continue;
    ++uses.reads;
    if (before == "unroll") ++uses.unrolls;
    uses.is_variable = uses.is_variable || before == "." || before == "->" || before == "size_t" ||
                       before == "unsigned" || find_element_type(before) ||
                       (at + 1 < tokens.size() && tokens[at + 1] == "=");
  }
  return uses;
}

/// The work-group's size or the number of groups, if every launch has the same.
std::optional<std::string> launch_size(const Plan& plan, std::size_t axis, bool counts_groups) {
  std::set<std::string> texts;
  for_each_step(plan.launches, "", [&](const Step& step, const std::string&) {
    if (!step.is_launch()) return;
    if (step.local.empty()) {
      texts.insert("");
    } else if (axis >= step.local.size()) {
      texts.insert("1");
    } else {
      const std::string& local = step.local[axis].text();
      texts.insert(counts_groups
                       ? fmt::format("int(ceil_div({}, {}))", step.global[axis].text(), local)
                       : fmt::format("int({})", local));
    }
  });
  if (texts.size() != 1 || texts.begin()->empty()) return std::nullopt;
  return *texts.begin();
}

}  // namespace

void add_kernel_tuner_macros(Plan& plan, const std::string& code) {
  if (code.find("kernel_tuner") == std::string::npos && code.find("_size_") == std::string::npos &&
      code.find("loop_unroll_factor") == std::string::npos) {
    return;
  }
  const Tokens tokens = tokens_of(code);
  const std::vector<std::string> names = visible_names(plan);
  const auto is_visible = [&](const std::string& name) {
    return std::ranges::count(names, name) > 0;
  };
  const auto supply = [&](const std::string& name, const std::string& text, bool may_be_defined) {
    const Uses uses = find_uses(tokens, name);
    const Expression value(text);
    // A loop's variable is not visible to a define.
    if (!uses.is_mentioned || uses.is_variable || (uses.is_defined && !may_be_defined) ||
        is_visible(name) || plan.options.find(name) != std::string::npos ||
        !std::ranges::all_of(value.names(), is_visible)) {
      return;
    }
    plan.space.defines.push_back({name, value});
  };
  supply("kernel_tuner", "1", false);
  const bool has_guard = find_uses(tokens, "kernel_tuner").is_mentioned;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (const bool counts_groups : {false, true}) {
      const std::string name =
          fmt::format("{}_size_{}", counts_groups ? "grid" : "block", "xyz"[axis]);
      if (const auto size = launch_size(plan, axis, counts_groups)) {
        supply(name, *size,
               has_guard && !overridden_macro(code, {name, "kernel_tuner"}, plan.options));
      }
    }
  }
  for (const ParameterSpec& parameter : plan.space.parameters) {
    if (parameter.name.find("loop_unroll_factor") == std::string::npos) continue;
    const Uses uses = find_uses(tokens, parameter.name);
    if (uses.unrolls > 0 && uses.unrolls == uses.reads) plan.unroll_factors.insert(parameter.name);
  }
}

}  // namespace ocltune
