#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/runtime/device_info.hpp"
#include "ocltune/space/value.hpp"

namespace ocltune {

/// A result as JSON. It spares its users the JSON library's header, which is slow to compile.
/// Copies share their content.
class JsonOutput {
 public:
  /// An empty object.
  JsonOutput();
  JsonOutput(std::nullptr_t);
  JsonOutput(bool truth);
  JsonOutput(const Value& value);
  JsonOutput(const Scope& scope);
  template <typename Plain>
    requires std::is_convertible_v<Plain, Value>
  JsonOutput(const Plain& plain) : JsonOutput(Value(plain)) {}
  JsonOutput(std::string_view text) : JsonOutput(Value(std::string(text))) {}
  template <typename Item>
  JsonOutput(const std::optional<Item>& item)
      : JsonOutput(item ? JsonOutput(*item) : JsonOutput(nullptr)) {}
  template <typename Item>
  JsonOutput(const std::vector<Item>& items) : JsonOutput(array()) {
    for (const Item& item : items) push(item);
  }
  static JsonOutput array();

  JsonOutput& set(const std::string& key, const JsonOutput& value);
  JsonOutput& push(const JsonOutput& item);
  /// Indented, and without a final line break.
  std::string text() const;

 private:
  std::shared_ptr<nlohmann::ordered_json> json_;
};

JsonOutput device_json(const DeviceInfo& device);

}  // namespace ocltune
