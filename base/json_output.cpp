#include "ocltune/base/json_output.hpp"

#include "ocltune/runtime/json.hpp"

namespace ocltune {

JsonOutput::JsonOutput() : json_(std::make_shared<Json>(Json::object())) {}
JsonOutput::JsonOutput(std::nullptr_t) : json_(std::make_shared<Json>()) {}
JsonOutput::JsonOutput(bool truth) : json_(std::make_shared<Json>(truth)) {}
JsonOutput::JsonOutput(const Value& value) : json_(std::make_shared<Json>(value)) {}
JsonOutput::JsonOutput(const Scope& scope) : json_(std::make_shared<Json>(scope)) {}

JsonOutput JsonOutput::array() { return Value(Value::List{}); }

JsonOutput& JsonOutput::set(const std::string& key, const JsonOutput& value) {
  (*json_)[key] = *value.json_;
  return *this;
}

JsonOutput& JsonOutput::push(const JsonOutput& item) {
  json_->push_back(*item.json_);
  return *this;
}

std::string JsonOutput::text() const { return json_text(*json_, 2); }

JsonOutput device_json(const DeviceInfo& device) {
  JsonOutput json;
  json.set("name", device.name).set("vendor", device.vendor).set("platform", device.platform);
  json.set("driver", device.driver);
  for (const auto& [name, value] : device.properties) {
    json.set(name.substr(name.find('.') + 1), value);
  }
  return json;
}

}  // namespace ocltune
