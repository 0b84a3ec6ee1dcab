#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "ocltune/space/value.hpp"

namespace ocltune {

using Json = nlohmann::ordered_json;

void to_json(Json& json, const Value& value);
void from_json(const Json& json, Value& value);

/// Allows comments. Throws Error, naming the line, for bad syntax, a repeated key or deep nesting.
Json parse_json(std::string_view text);

/// Bytes that are not UTF-8, as a compiler's log may hold, are replaced.
std::string json_text(const Json& json, int indent = -1);

}  // namespace ocltune
