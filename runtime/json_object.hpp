#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocltune/runtime/json.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {

/// These throw Error, saying what was expected. `place` is a path such as "launches[0].args".
void require_kind(const Json& json, bool is_expected, const std::string& place,
                  const char* expected);
std::string read_string(const Json& json, const std::string& place);
bool read_flag(const Json& json, const std::string& place);
Value read_value(const Json& json, const std::string& place);
Expression read_expression(const Json& json, const std::string& place);

/// A list, or one item standing for a list of one.
template <typename Read>
auto read_list(const Json& json, const std::string& place, Read read) {
  std::vector<decltype(read(json, place))> items;
  if (!json.is_array()) {
    items.push_back(read(json, place));
    return items;
  }
  for (const Json& item : json) {
    items.push_back(read(item, place + "[" + std::to_string(items.size()) + "]"));
  }
  return items;
}

/// An object in a user's file. An unknown key is an Error that suggests the nearest.
class JsonObject {
 public:
  JsonObject(const Json& json, std::string place, const std::vector<std::string>& known_keys);

  bool has(const std::string& key) const { return json_.contains(key); }
  const Json& at(const std::string& key) const;
  std::string place(const std::string& key) const;
  Error error(const std::string& message) const;

  template <typename Read>
  auto required(const std::string& key, Read read) const {
    return read(at(key), place(key));
  }
  template <typename Read>
  auto optional(const std::string& key, Read read) const {
    return has(key) ? std::optional(required(key, read)) : std::nullopt;
  }
  /// Empty where the key is missing.
  template <typename Read>
  auto list(const std::string& key, Read read) const {
    return read_list(has(key) ? at(key) : Json::array(), place(key), read);
  }
  /// Calls `visit(name, json, place)` for each member of the object under `key`, if there is one.
  template <typename Visit>
  void for_each_member(const std::string& key, Visit visit) const {
    if (!has(key)) return;
    require_kind(at(key), at(key).is_object(), place(key), "an object of names and values");
    for (const auto& member : at(key).items()) {
      visit(member.key(), member.value(), place(key) + "." + member.key());
    }
  }

 private:
  const Json& json_;
  std::string place_;
};

}  // namespace ocltune
