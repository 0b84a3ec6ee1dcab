#include "ocltune/runtime/buffer_json.hpp"

#include <algorithm>

#include "ocltune/runtime/images.hpp"
#include "ocltune/runtime/launches.hpp"

namespace ocltune {
namespace {

Fill read_fill(const Json& json, const std::string& place) {
  if (json.contains("formula")) return read_formula(json, place);
  if (json.is_object()) {
    return {.kind = Fill::Kind::command,
            .command = read_command(JsonObject(json, place, {"command"}))};
  }
  if (json == "random") return {Fill::Kind::random};
  if (json.is_string() && !json.get<std::string>().empty()) {
    return {.kind = Fill::Kind::file, .file = json.get<std::string>()};
  }
  require_kind(json, json.is_number() || (json.is_array() && json.size() == 2), place,
               "\"random\", a range [low, high], a number, a file or a command");
  return {json.is_array() ? Fill::Kind::range : Fill::Kind::constant,
          read_list(json, place, read_expression)};
}

Json fill_json(const Fill& fill) {
  switch (fill.kind) {
    case Fill::Kind::range:
      return fill.values;
    case Fill::Kind::constant:
      return fill.values.front().evaluate({});
    case Fill::Kind::file:
      return fill.file;
    case Fill::Kind::command:
      return Json::object({{"command", fill.command}});
    case Fill::Kind::formula:
      return Json::object({{"formula", fill.formula}});
    default:
      return "random";
  }
}

double read_bound(const Json& json, const std::string& place) {
  require_kind(json, json.is_number() && json >= 0, place, "a number that is not negative");
  return json.get<double>();
}

Tolerance read_tolerance(const Json& json, const std::string& place) {
  if (!json.is_object()) return {read_bound(json, place), read_bound(json, place)};
  const JsonObject object(json, place, {"absolute", "relative"});
  return {object.optional("absolute", read_bound).value_or(0),
          object.optional("relative", read_bound).value_or(0)};
}

const std::vector<std::string> form_names = {"elements", "unordered", "sum"};

std::optional<CompareRule::Form> form_named(const Json& json) {
  const auto found = std::ranges::find(form_names, json.is_string() ? json.get<std::string>() : "");
  if (found == form_names.end()) return std::nullopt;
  return static_cast<CompareRule::Form>(found - form_names.begin());
}

void read_except(const Json& json, const std::string& place, CompareRule& rule) {
  if (json.is_string()) {
    rule.except_where = read_expression(json, place);
    return;
  }
  const bool is_list_of_ranges = json.is_array() && (json.empty() || json.front().is_array());
  for (const Json& range : is_list_of_ranges ? json : Json::array({json})) {
    require_kind(range, range.is_array() && range.size() == 2, place,
                 "a range [from, to], a list of ranges, or a condition on the index i");
    rule.except_ranges.emplace_back(read_expression(range[0], place),
                                    read_expression(range[1], place));
  }
}

CompareRule read_compare_rule(const Json& json, const std::string& place) {
  if (const auto form = form_named(json)) return {*form};
  if (!json.is_object()) return {.count = read_expression(json, place)};
  const JsonObject object(json, place, {"as", "count", "except", "record"});
  CompareRule rule{.count = object.optional("count", read_expression)};
  if (object.has("as")) {
    const std::string name = object.required("as", read_string);
    const std::optional<CompareRule::Form> form = form_named(name);
    if (!form) throw object.error(unknown_name("comparison", name, form_names).what());
    rule.form = *form;
  }
  if (object.has("except")) read_except(object.at("except"), object.place("except"), rule);
  if (object.has("record")) {
    const Json& record = object.at("record");
    require_kind(record, record.is_number_integer() && record > 0, object.place("record"),
                 "a positive whole number");
    if (rule.form != CompareRule::Form::unordered) {
      throw object.error("'record' needs \"as\": \"unordered\"");
    }
    rule.record = record.get<std::size_t>();
  }
  return rule;
}

Json compare_json(const CompareRule& rule) {
  Json json;
  if (rule.form != CompareRule::Form::elements) {
    json["as"] = form_names.at(static_cast<std::size_t>(rule.form));
  }
  if (rule.count) json["count"] = *rule.count;
  for (const auto& [from, to] : rule.except_ranges)
    json["except"].push_back(Json::array({from, to}));
  if (rule.except_where) json["except"] = rule.except_where->text();
  if (rule.record > 1) json["record"] = rule.record;
  return json;
}

void read_image(const JsonObject& object, PlanBuffer& buffer) {
  buffer.image = object.list("image", read_expression);
  if (buffer.image.empty() || buffer.image.size() > 3 || object.has("count")) {
    throw object.error(
        "an image has \"image\": [width], [width, height] or [width, height, depth] in place of "
        "'count'");
  }
  buffer.layers = object.optional("layers", read_expression);
  buffer.is_image_buffer = object.optional("image_buffer", read_flag).value_or(false);
  if (buffer.layers && buffer.image.size() == 3) {
    throw object.error("OpenCL has no arrays of 3-D images; remove 'layers'");
  }
  if (buffer.is_image_buffer && (buffer.layers || buffer.image.size() > 1)) {
    throw object.error("an 'image_buffer' has only a width");
  }
  buffer.pixels = {object.optional("normalized", read_flag).value_or(false),
                   object.optional("channel_order", read_string).value_or(""),
                   object.optional("packed", read_value).value_or("").text()};
  try {
    image_format(buffer.type, buffer.pixels);
  } catch (const Error& error) {
    throw object.error(error.what());
  }
  std::string pixels = buffer.layers ? "(" + buffer.layers->text() + ")" : "";
  for (const Expression& length : buffer.image) {
    pixels += (pixels.empty() ? "(" : " * (") + length.text() + ")";
  }
  buffer.count = Expression(pixels);
}

PlanBuffer& find_buffer(std::vector<PlanBuffer>& buffers, const std::string& name,
                        const std::string& place, const char* hint = "") {
  const auto found = std::ranges::find(buffers, name, &PlanBuffer::name);
  if (found != buffers.end()) return *found;
  std::vector<std::string> names(buffers.size());
  std::ranges::transform(buffers, names.begin(), &PlanBuffer::name);
  throw Error(place + ": " + unknown_name("buffer", name, names).what() + hint);
}

void link_step(const Step& step, const std::string& place, std::vector<PlanBuffer>& buffers) {
  const auto written = [&](const std::string& name, const char* key) -> const PlanBuffer& {
    PlanBuffer& buffer = find_buffer(buffers, name, place + key);
    if (!buffer.is_writable()) buffer.scratch = buffer.scratch_is_implied = true;
    return buffer;
  };
  const auto require_plain = [&](const PlanBuffer& buffer, const char* key) {
    if (buffer.image.empty()) return;
    throw Error(place + key + ": '" + buffer.name + "' is an image, but a buffer is needed here");
  };
  for (const Argument& argument : step.args) {
    if (argument.kind != Argument::Kind::buffer) continue;
    const PlanBuffer& buffer =
        find_buffer(buffers, argument.name, place + ".args",
                    " (a number is passed with its type, as in {\"int\": \"n\"})");
    if (argument.is_sub_buffer()) require_plain(buffer, ".args");
  }
  if (step.is_read()) require_plain(find_buffer(buffers, step.read, place + ".read"), ".read");
  if (!step.while_flag.empty()) require_plain(written(step.while_flag, ".while"), ".while");
  for (const auto& [first, second] : step.swaps) {
    const PlanBuffer& one = written(first, ".swap");
    const PlanBuffer& other = written(second, ".swap");
    const auto stored_as = [](const PlanBuffer& buffer) {
      return buffer.stored_as.value_or(Expression()).text();
    };
    if (one.type.scalar != other.type.scalar || stored_as(one) != stored_as(other) ||
        memory_type(one) != memory_type(other)) {
      throw Error(place + ".swap: '" + first + "' and '" + second + "' must have the same type");
    }
  }
}

}  // namespace

std::vector<std::string> plan_buffer_keys() {
  return {"type",   "count", "image",  "layers",  "image_buffer", "normalized", "channel_order",
          "packed", "fill",  "output", "scratch", "tolerance",    "compare",    "stored_as"};
}

PlanBuffer read_plan_buffer(const std::string& name, const JsonObject& object) {
  PlanBuffer buffer{name};
  const std::string type = object.required("type", read_string);
  buffer.type = at_place(object.place("type"), [&] { return parse_element_type(type); });
  if (object.has("image")) {
    read_image(object, buffer);
  } else {
    buffer.count = object.required("count", read_expression);
    for (const std::string key :
         {"layers", "image_buffer", "normalized", "channel_order", "packed"}) {
      if (!object.has(key) || object.at(key) == false) continue;
      throw object.error("only an 'image' can have '" + key + "'");
    }
  }
  buffer.fill = object.optional("fill", read_fill).value_or(Fill{});
  buffer.output = object.optional("output", read_flag).value_or(false);
  buffer.scratch = object.optional("scratch", read_flag).value_or(false);
  buffer.tolerance = object.optional("tolerance", read_tolerance);
  buffer.compare = object.optional("compare", read_compare_rule).value_or(CompareRule{});
  buffer.stored_as = object.optional("stored_as", read_expression);
  if (buffer.stored_as && (!is_real(buffer.type.scalar) || !buffer.image.empty())) {
    throw object.error("only a plain buffer of half, float or double can have 'stored_as'");
  }
  return buffer;
}

Json buffer_json(const PlanBuffer& buffer) {
  Json json;
  json["type"] = buffer.type.name();
  if (buffer.image.empty()) {
    json["count"] = buffer.count;
  } else {
    json["image"] = buffer.image;
  }
  if (buffer.layers) json["layers"] = *buffer.layers;
  if (buffer.is_image_buffer) json["image_buffer"] = true;
  if (buffer.pixels.normalized) json["normalized"] = true;
  if (!buffer.pixels.channel_order.empty()) json["channel_order"] = buffer.pixels.channel_order;
  if (!buffer.pixels.packed.empty()) json["packed"] = buffer.pixels.packed;
  if (buffer.fill.kind != Fill::Kind::none) json["fill"] = fill_json(buffer.fill);
  if (buffer.stored_as) json["stored_as"] = *buffer.stored_as;
  if (buffer.output) json["output"] = true;
  if (buffer.scratch && !buffer.scratch_is_implied) json["scratch"] = true;
  if (const auto& bounds = buffer.tolerance) {
    json["tolerance"] = {{"absolute", bounds->absolute}, {"relative", bounds->relative}};
  }
  if (const Json rule = compare_json(buffer.compare); !rule.is_null()) json["compare"] = rule;
  return json;
}

Fill read_formula(const Json& json, const std::string& place) {
  return {.kind = Fill::Kind::formula,
          .formula = JsonObject(json, place, {"formula"}).required("formula", read_expression)};
}

std::vector<std::string> read_command(const JsonObject& object) {
  const Json& json = object.at("command");
  require_kind(json, json.is_array() && !json.empty(), object.place("command"),
               "a list of the program and its arguments (no shell is used)");
  return object.list("command", [](const Json& item, const std::string& place) {
    return read_value(item, place).text();
  });
}

void link_buffers(const std::vector<Step>& steps, const std::string& place,
                  std::vector<PlanBuffer>& buffers) {
  for_each_step(steps, place, [&](const Step& step, const std::string& inner) {
    link_step(step, inner, buffers);
  });
}

}  // namespace ocltune
