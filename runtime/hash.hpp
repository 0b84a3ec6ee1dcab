#pragma once

#include <string>
#include <string_view>

namespace ocltune {

/// 32 hexadecimal digits that identify the bytes.
std::string content_hash(std::string_view bytes);

}  // namespace ocltune
