#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

#include "ocltune/space/expression.hpp"

/// Defines to_json and from_json over the listed members.
#define OCLTUNE_JSON_MEMBERS(Type, ...)                                                    \
  inline void to_json(Json& nlohmann_json_j, const Type& nlohmann_json_t) {                \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))               \
  }                                                                                        \
  inline void from_json(const Json& nlohmann_json_j, Type& nlohmann_json_t) { /* NOLINT */ \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__))             \
  }

template <typename Item>
struct nlohmann::adl_serializer<std::optional<Item>> {
  static void to_json(ordered_json& json, const std::optional<Item>& item) {
    json = item ? ordered_json(*item) : ordered_json();
  }
  static void from_json(const ordered_json& json, std::optional<Item>& item) {
    item = json.is_null() ? std::nullopt : std::optional<Item>(json.get<Item>());
  }
};

namespace ocltune {

using Json = nlohmann::ordered_json;

void to_json(Json& json, const Value& value);
void from_json(const Json& json, Value& value);
/// A number stands for itself, and a string holds an expression.
void to_json(Json& json, const Expression& expression);
void from_json(const Json& json, Expression& expression);

/// Allows comments. Throws Error, naming the line, for bad syntax, a repeated key or deep nesting.
Json parse_json(std::string_view text);

/// Bytes that are not UTF-8, as a compiler's log may hold, are replaced.
std::string json_text(const Json& json, int indent = -1);

}  // namespace ocltune
