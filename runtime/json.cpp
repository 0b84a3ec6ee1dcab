#include "ocltune/runtime/json.hpp"

#include <algorithm>

#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

constexpr std::size_t max_nesting = 64;

/// The library's own builder keeps the last of two equal keys, allows any depth, and copies an
/// ordered object's members, with all that they hold, each time that it grows.
class TreeBuilder final : public Json::json_sax_t {
 public:
  Json take() { return std::move(values_.back()); }

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t&) override { return add(value); }
  bool string(string_t& value) override { return add(value); }
  bool binary(binary_t&) override { return false; }
  bool start_array(std::size_t) override { return open(); }
  bool start_object(std::size_t) override { return open(); }
  bool key(string_t& key) override {
    keys_.push_back(key);
    return true;
  }

  bool end_array() override {
    const auto first = values_.begin() + starts_.back();
    return close(Json::array_t(std::move_iterator(first), std::move_iterator(values_.end())));
  }

  bool end_object() override {
    const std::ptrdiff_t count = std::ssize(values_) - starts_.back();
    refuse_repeats({keys_.end() - count, keys_.end()});
    Json::object_t object;
    object.reserve(count);
    for (std::ptrdiff_t back = count; back > 0; --back) {
      object.emplace_back(std::move(keys_.end()[-back]), std::move(values_.end()[-back]));
    }
    keys_.resize(keys_.size() - count);
    return close(std::move(object));
  }

  bool parse_error(std::size_t, const std::string&, const Json::exception& error) override {
    const std::string message = error.what();
    const bool trailing_comma =
        message.find("unexpected '}'; expected string") != std::string::npos ||
        message.find("unexpected ']'; expected '['") != std::string::npos;
    throw Error(message.substr(message.find("] ") + 2) +
                (trailing_comma ? "; remove the comma before it" : ""));
  }

 private:
  static void refuse_repeats(std::vector<std::string_view> keys) {
    std::ranges::sort(keys);
    if (const auto repeated = std::ranges::adjacent_find(keys); repeated != keys.end()) {
      throw Error("the key " + json_text(std::string(*repeated)) + " is given twice; remove one");
    }
  }

  bool add(Json value) {
    values_.push_back(std::move(value));
    return true;
  }

  bool open() {
    if (starts_.size() == max_nesting) throw Error("nested deeper than the limit of 64 levels");
    starts_.push_back(std::ssize(values_));
    return true;
  }

  bool close(Json whole) {
    values_.resize(starts_.back());
    starts_.pop_back();
    return add(std::move(whole));
  }

  /// Those of every list and object that is still open, and where each one's values begin.
  std::vector<std::string> keys_;
  std::vector<Json> values_;
  std::vector<std::ptrdiff_t> starts_;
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
  TreeBuilder builder;
  Json::sax_parse(text, &builder, Json::input_format_t::json, /*strict=*/true,
                  /*ignore_comments=*/true);
  return builder.take();
}

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

}  // namespace ocltune
