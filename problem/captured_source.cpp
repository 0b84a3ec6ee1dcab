#include "ocltune/problem/captured_source.hpp"

#include <algorithm>

#include "ocltune/runtime/captured_launch.hpp"

namespace ocltune {

void link_captured_launch(Plan& plan, const std::string& source) {
  CapturedLaunch& captured = *plan.captured;
  captured.macros.clear();
  const std::string text = source + plan.options;
  for (const ParameterSpec& parameter : plan.space.parameters) {
    const auto is_it = [&](const Expression& size) { return size.text() == parameter.name; };
    const auto shapes_group = [&](const Step& step) {
      return std::ranges::any_of(step.local, is_it);
    };
    // A source that pastes tokens gets every parameter, but it cannot mean one that capture added.
    if (std::ranges::any_of(plan.launches, shapes_group) &&
        text.find(parameter.name) == std::string::npos) {
      plan.launch_only.insert(parameter.name);
    } else {
      captured.macros.insert(parameter.name);
    }
  }
  const auto is_passed = [&](const Define& define) {
    return !plan.launch_only.contains(define.name);
  };
  const auto is_other = [&](const Step& step) {
    return !step.options.empty() || step.kernel != captured.launch.kernel;
  };
  const bool is_edited = build_hash(source, plan.options) != captured.unedited ||
                         !captured.macros.empty() ||
                         std::ranges::any_of(plan.space.defines, is_passed) ||
                         std::ranges::any_of(plan.launches, is_other);
  captured.source = is_edited ? source : "";
}

}  // namespace ocltune
