#pragma once

#include "ocltune/runtime/json_object.hpp"
#include "ocltune/runtime/plan.hpp"

namespace ocltune {

Argument read_argument(const Json& json, const std::string& place);
Json argument_json(const Argument& argument);

/// Bytes as a list of numbers from 0 to 255.
std::string read_byte_list(const Json& json, const std::string& place);
Json byte_list(const std::string& bytes);

}  // namespace ocltune
