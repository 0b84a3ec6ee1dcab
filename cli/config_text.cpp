#include "ocltune/cli/config_text.hpp"

#include "ocltune/space/error.hpp"

namespace ocltune::cli {

std::string config_text(const Plan& plan, const DeviceInfo& device, const Config& config) try {
  const Scope scope = full_scope(plan.space, constants_of(plan.sizes, device), config);
  Config applying = config;
  for (const ParameterSpec& parameter : plan.space.parameters) {
    if (parameter.when && !parameter.when->evaluate(scope).truth()) applying.erase(parameter.name);
  }
  return to_text(applying);
} catch (const Error&) {
  // A default that failed may leave a define without a value.
  return to_text(config);
}

}  // namespace ocltune::cli
