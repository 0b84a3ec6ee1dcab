#pragma once

#include <string>
#include <vector>

#include "ocltune/space/space_spec.hpp"

namespace ocltune::testing {

struct Named {
  std::string name;
  std::string expression;
  std::string when;
};

inline SpaceSpec make_spec(const std::vector<Named>& parameters,
                           const std::vector<std::string>& constraints = {},
                           const std::vector<Named>& defines = {}) {
  SpaceSpec spec;
  for (const Named& parameter : parameters) {
    spec.parameters.push_back({parameter.name, Expression(parameter.expression)});
    if (!parameter.when.empty()) spec.parameters.back().when = Expression(parameter.when);
  }
  for (const std::string& constraint : constraints) spec.constraints.emplace_back(constraint);
  for (const Named& define : defines) {
    spec.defines.push_back({define.name, Expression(define.expression)});
  }
  return spec;
}

}  // namespace ocltune::testing
