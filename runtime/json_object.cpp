#include "ocltune/runtime/json_object.hpp"

#include <algorithm>

namespace ocltune {

void require_kind(const Json& json, bool is_expected, const std::string& place,
                  const char* expected) {
  if (is_expected) return;
  const std::string found = json.is_structured() ? (json.is_array() ? "a list" : "an object")
                                                 : json_text(json).substr(0, 60);
  throw Error((place.empty() ? "" : place + ": ") + "expected " + expected + ", not " + found);
}

std::string read_string(const Json& json, const std::string& place) {
  require_kind(json, json.is_string(), place, "a string");
  return json.get<std::string>();
}

bool read_flag(const Json& json, const std::string& place) {
  require_kind(json, json.is_boolean(), place, "true or false");
  return json.get<bool>();
}

Value read_value(const Json& json, const std::string& place) {
  require_kind(json, json.is_primitive() && !json.is_null(), place, "a number or a word");
  return json.get<Value>();
}

Expression read_expression(const Json& json, const std::string& place) {
  require_kind(json, !json.is_object() && !json.is_null(), place, "a number or an expression");
  return at_place(place, [&] { return json.get<Expression>(); });
}

JsonObject::JsonObject(const Json& json, std::string place,
                       const std::vector<std::string>& known_keys)
    : json_(json), place_(std::move(place)) {
  require_kind(json, json.is_object(), place_, "an object");
  for (const auto& member : json.items()) {
    if (std::ranges::find(known_keys, member.key()) == known_keys.end()) {
      throw error(unknown_name("key", member.key(), known_keys).what());
    }
  }
}

const Json& JsonObject::at(const std::string& key) const {
  if (!has(key)) throw error("the key '" + key + "' is missing; add it");
  return json_.at(key);
}

std::string JsonObject::place(const std::string& key) const {
  return place_.empty() ? key : place_ + "." + key;
}

Error JsonObject::error(const std::string& message) const {
  return Error(place_.empty() ? message : place_ + ": " + message);
}

}  // namespace ocltune
