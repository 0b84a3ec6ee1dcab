#include "ocltune/base/version.hpp"

namespace ocltune {

std::string_view version() { return OCLTUNE_VERSION; }

}  // namespace ocltune
