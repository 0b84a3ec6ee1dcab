#pragma once

#include <string>

namespace ocltune::testing {

/// The path of a file in the checkout, such as "docs/problem.schema.json".
std::string source_path(const std::string& name);
/// The path of a file in the build folder, such as "ocltune".
std::string build_path(const std::string& name);

}  // namespace ocltune::testing
