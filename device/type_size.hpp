#pragma once

#include <optional>
#include <string>

#include "ocltune/device/session.hpp"
#include "ocltune/runtime/element_type.hpp"

namespace ocltune {

/// The bytes of a type that the source defines; 0 for one without a size, such as void. It takes a
/// build and a launch: only the device knows how it pads a struct, and which branch chose a
/// typedef.
std::size_t type_size(Session& session, const std::string& source, const std::string& options,
                      const std::string& type_name);

/// The scalar or vector type that a typedef stands for; nothing for any other type. It takes a
/// build.
std::optional<ElementType> underlying_type(Session& session, const std::string& source,
                                           const std::string& options,
                                           const std::string& type_name);

}  // namespace ocltune
