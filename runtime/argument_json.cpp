#include "ocltune/runtime/argument_json.hpp"

#include <algorithm>

namespace ocltune {
namespace {

/// In the order of Sampler::Addressing.
std::vector<std::string> addressing_names() {
  return {"none", "clamp_to_edge", "clamp", "repeat", "mirrored_repeat"};
}

Sampler read_sampler(const Json& json, const std::string& place) {
  const JsonObject object(json, place, {"normalized", "addressing", "filter"});
  const auto choice = [&](const char* key, const std::vector<std::string>& names,
                          const char* usual) {
    const std::string name = object.optional(key, read_string).value_or(usual);
    const auto found = std::ranges::find(names, name);
    if (found == names.end()) throw object.error(unknown_name(key, name, names).what());
    return found - names.begin();
  };
  const Sampler sampler{
      object.optional("normalized", read_flag).value_or(false),
      static_cast<Sampler::Addressing>(choice("addressing", addressing_names(), "clamp")),
      choice("filter", {"nearest", "linear"}, "nearest") == 1};
  if (sampler.addressing >= Sampler::Addressing::repeat && !sampler.normalized) {
    throw object.error("OpenCL repeats an image only with \"normalized\": true");
  }
  return sampler;
}

Argument read_sub_buffer(const Json& json, const std::string& place) {
  const JsonObject object(json, place, {"buffer", "offset", "count"});
  Argument part{Argument::Kind::buffer, object.required("buffer", read_string)};
  if (json.size() == 1) return part;
  part.values.push_back(object.optional("offset", read_expression).value_or(Expression()));
  if (object.has("count")) part.values.push_back(object.required("count", read_expression));
  return part;
}

Argument read_bytes_argument(const Json& json, const std::string& place) {
  require_kind(json, json.is_string() || json.is_array(), place,
               "a file's name or a list of bytes");
  Argument argument{Argument::Kind::bytes};
  if (json.is_string()) {
    argument.name = json.get<std::string>();
  } else {
    argument.bytes = read_byte_list(json, place);
  }
  if (argument.name.empty() && argument.bytes.empty()) throw Error(place + ": it is empty");
  return argument;
}

}  // namespace

Argument read_argument(const Json& json, const std::string& place) {
  if (json.is_string()) return {Argument::Kind::buffer, json.get<std::string>()};
  if (json.is_null()) return {Argument::Kind::null};
  if (json.contains("buffer")) return read_sub_buffer(json, place);
  require_kind(json, json.is_object() && json.size() == 1, place,
               "a buffer's name, or one type and its value such as {\"int\": \"n\"}");
  const std::string& key = json.begin().key();
  const Json& value = json.front();
  const std::string inner = place + "." + key;
  if (key == "bytes") return read_bytes_argument(value, inner);
  if (key == "sampler") {
    return {.kind = Argument::Kind::sampler, .sampler = read_sampler(value, inner)};
  }
  if (key == "local") return {Argument::Kind::local, "", {}, {read_expression(value, inner)}};
  if (key == "words") {
    require_kind(value, value.is_array() && !value.empty(), inner, "a list of 32-bit words");
    return {Argument::Kind::value, "", {Scalar::u32}, read_list(value, inner, read_expression)};
  }

  const ElementType type = at_place(place, [&] { return parse_element_type(key); });
  std::vector<Expression> lanes = read_list(value, inner, read_expression);
  if (!value.is_array()) lanes.resize(type.lanes, lanes.front());
  if (lanes.size() != type.lanes) {
    throw Error(inner + ": give " + std::to_string(type.lanes) + " values, not " +
                std::to_string(lanes.size()));
  }
  return {Argument::Kind::value, "", type, std::move(lanes)};
}

Json argument_json(const Argument& argument) {
  const std::vector<Expression>& values = argument.values;
  Json json;
  switch (argument.kind) {
    case Argument::Kind::buffer:
      if (values.empty()) return argument.name;
      json["buffer"] = argument.name;
      json["offset"] = values.front();
      if (values.size() > 1) json["count"] = values.back();
      break;
    case Argument::Kind::value:
      json[argument.is_words() ? "words" : argument.type.name()] =
          values.size() == 1 ? Json(values.front()) : Json(values);
      break;
    case Argument::Kind::local:
      json["local"] = values.front();
      break;
    case Argument::Kind::bytes:
      json["bytes"] = argument.name.empty() ? byte_list(argument.bytes) : Json(argument.name);
      break;
    case Argument::Kind::sampler:
      json["sampler"]["normalized"] = argument.sampler.normalized;
      json["sampler"]["addressing"] =
          addressing_names().at(static_cast<std::size_t>(argument.sampler.addressing));
      json["sampler"]["filter"] = argument.sampler.is_linear ? "linear" : "nearest";
      break;
    case Argument::Kind::null:
      break;
  }
  return json;
}

std::string read_byte_list(const Json& json, const std::string& place) {
  const std::vector<char> bytes =
      read_list(json, place, [](const Json& byte, const std::string& inner) {
        require_kind(byte, byte.is_number_integer() && byte >= 0 && byte <= 255, inner,
                     "a byte, from 0 to 255");
        return static_cast<char>(byte.get<int>());
      });
  return {bytes.begin(), bytes.end()};
}

Json byte_list(const std::string& bytes) {
  return std::vector<unsigned char>(bytes.begin(), bytes.end());
}

}  // namespace ocltune
