#include "support/paths.hpp"

namespace ocltune::testing {

std::string source_path(const std::string& name) { return OCLTUNE_SOURCE_DIR "/" + name; }

std::string build_path(const std::string& name) { return OCLTUNE_BUILD_DIR "/" + name; }

}  // namespace ocltune::testing
