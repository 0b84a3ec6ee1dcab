#include "ocltune/runtime/json.hpp"

#include <set>

#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

constexpr int max_nesting = 64;

/// The library keeps the last of two equal keys, and would recurse without bound in a deep tree.
class StructureCheck {
 public:
  bool operator()(int depth, Json::parse_event_t event, const Json& parsed) {
    if (depth > max_nesting) throw Error("nested deeper than the limit of 64 levels");
    if (event == Json::parse_event_t::object_start) keys_.emplace_back();
    if (event == Json::parse_event_t::object_end) keys_.pop_back();
    if (event == Json::parse_event_t::key && !keys_.back().insert(parsed).second) {
      throw Error("the key " + json_text(parsed) + " is given twice; remove one");
    }
    return true;
  }

 private:
  std::vector<std::set<std::string>> keys_;
};

}  // namespace

void to_json(Json& json, const Value& value) {
  if (value.is_integer()) {
    json = value.integer();
  } else if (value.is_number()) {
    json = value.number();
  } else if (value.is_word()) {
    json = value.word();
  } else {
    json = value.list();
  }
}

void from_json(const Json& json, Value& value) {
  if (json.is_number_float() || (json.is_number_unsigned() && json.get<std::int64_t>() < 0)) {
    value = json.get<double>();
  } else if (json.is_number()) {
    value = json.get<std::int64_t>();
  } else if (json.is_boolean()) {
    value = json.get<bool>();
  } else if (json.is_string()) {
    value = json.get<std::string>();
  } else if (json.is_array()) {
    value = json.get<Value::List>();
  } else {
    throw Error(std::string("expected a number or a word, not ") + json.type_name());
  }
}

void to_json(Json& json, const Expression& expression) {
  const Value literal = Value::from_text(expression.text());
  json = literal.is_number() && literal.text() == expression.text() ? Json(literal)
                                                                    : Json(expression.text());
}

void from_json(const Json& json, Expression& expression) {
  expression = json.is_string() ? Expression(json.get_ref<const std::string&>())
                                : Expression::constant(json.get<Value>());
}

Json parse_json(std::string_view text) {
  try {
    return Json::parse(text, StructureCheck(), /*allow_exceptions=*/true, /*ignore_comments=*/true);
  } catch (const Json::exception& error) {
    const std::string message = error.what();
    const bool trailing_comma =
        message.find("unexpected '}'; expected string") != std::string::npos ||
        message.find("unexpected ']'; expected '['") != std::string::npos;
    throw Error(message.substr(message.find("] ") + 2) +
                (trailing_comma ? "; remove the comma before it" : ""));
  }
}

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

}  // namespace ocltune
