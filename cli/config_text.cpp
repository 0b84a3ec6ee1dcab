#include "ocltune/cli/config_text.hpp"

#include <algorithm>

#include "ocltune/space/error.hpp"

namespace ocltune::cli {
namespace {

/// The parameter that chooses a variant in this configuration, if one does.
const ParameterSpec* variant_toggle(const Plan& plan, const Config& config) {
  const auto toggle = std::ranges::find_if(plan.space.parameters, [&](const ParameterSpec& one) {
    return one.name.ends_with("REWRITE") && config.contains(one.name) && config.at(one.name) == 1;
  });
  return plan.generated && toggle != plan.space.parameters.end() ? &*toggle : nullptr;
}

}  // namespace

bool is_variant(const Plan& plan, const Config& config) {
  return variant_toggle(plan, config) != nullptr;
}

Config applying_parameters(const Plan& plan, const DeviceInfo& device, const Config& config) try {
  const Scope scope = full_scope(plan.space, constants_of(plan.sizes, device), config);
  const ParameterSpec* toggle = variant_toggle(plan, config);
  const auto applies = [&](const ParameterSpec& parameter) {
    if (parameter.when && !parameter.when->evaluate(scope).truth()) return false;
    if (toggle == nullptr || &parameter == toggle) return true;
    return parameter.when && std::ranges::count(parameter.when->names(), toggle->name) > 0 &&
           parameter.values.evaluate(scope).list() != std::vector{config.at(parameter.name)};
  };
  Config applying = config;
  for (const ParameterSpec& parameter : plan.space.parameters) {
    if (!applies(parameter)) applying.erase(parameter.name);
  }
  return applying;
} catch (const Error&) {
  // A default that failed may leave a define without a value.
  return config;
}

}  // namespace ocltune::cli
