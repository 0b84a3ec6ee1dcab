#include "ocltune/problem/kernel_description.hpp"

#include <algorithm>

#include "ocltune/runtime/launches.hpp"
#include "ocltune/runtime/plan_json.hpp"

namespace ocltune {
namespace {

Fill read_formula(const Json& json, const std::string& place) {
  return {.kind = Fill::Kind::formula,
          .formula = JsonObject(json, place, {"formula"}).required("formula", read_expression)};
}

Fill read_expect(const Json& json, const std::string& place) {
  if (json.is_object()) return read_formula(json, place);
  const std::string file = read_string(json, place);
  return {.kind = file.empty() ? Fill::Kind::none : Fill::Kind::file, .file = file};
}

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

void read_extent(const JsonObject& object, BufferSpec& buffer) {
  if (!object.has("image")) {
    buffer.count = object.required("count", read_expression);
    return;
  }
  buffer.image = object.list("image", read_expression);
  if (buffer.image.size() != 2 || object.has("count")) {
    throw object.error("an image has \"image\": [width, height] in place of 'count'");
  }
  const std::size_t lanes = buffer.type.lanes;
  if (size_of(buffer.type.scalar) == 8 || lanes == 3 || lanes > 4) {
    throw object.error("an image has 1, 2 or 4 channels of at most 32 bits, so not " +
                       buffer.type.name());
  }
  buffer.count = Expression("(" + buffer.image[0].text() + ") * (" + buffer.image[1].text() + ")");
}

BufferSpec read_buffer(const std::string& name, const Json& json, const std::string& place) {
  const JsonObject object(json, place,
                          {"type", "count", "image", "normalized", "fill", "output", "scratch",
                           "expect", "tolerance", "compare"});
  // The name becomes a file's name for commands and `run --outputs`.
  if (name.empty() || name.find('/') != std::string::npos) {
    throw object.error("a buffer's name cannot be empty or hold '/'");
  }
  BufferSpec buffer{name};
  const std::string type = object.required("type", read_string);
  buffer.type = at_place(object.place("type"), [&] { return parse_element_type(type); });
  read_extent(object, buffer);
  buffer.normalized = object.optional("normalized", read_flag).value_or(false);
  if (buffer.normalized && (buffer.image.empty() || buffer.type.scalar > Scalar::u16)) {
    throw object.error("only an 'image' of 8- or 16-bit integers can be 'normalized'");
  }
  buffer.fill = object.optional("fill", read_fill).value_or(Fill{});
  buffer.output = object.optional("output", read_flag).value_or(object.has("expect"));
  buffer.scratch = object.optional("scratch", read_flag).value_or(false);
  buffer.expect = object.optional("expect", read_expect).value_or(Fill{});
  buffer.tolerance = object.optional("tolerance", read_tolerance);
  buffer.compare = object.optional("compare", read_expression);
  if (buffer.output && buffer.scratch) throw object.error("it is 'output' or 'scratch', not both");
  for (const std::string key : {"expect", "tolerance", "compare"}) {
    if (object.has(key) && !buffer.output) {
      throw object.error("'" + key + "' needs \"output\": true");
    }
  }
  return buffer;
}

BufferSpec& find_buffer(std::vector<BufferSpec>& buffers, const std::string& name,
                        const std::string& place, const char* hint) {
  const auto found = std::ranges::find(buffers, name, &BufferSpec::name);
  if (found != buffers.end()) return *found;
  std::vector<std::string> names(buffers.size());
  std::ranges::transform(buffers, names.begin(), &BufferSpec::name);
  throw Error(place + ": " + unknown_name("buffer", name, names).what() + hint);
}

void link_buffers(const Step& step, const std::string& place, std::vector<BufferSpec>& buffers) {
  const auto written = [&](const std::string& name, const char* key) -> const BufferSpec& {
    BufferSpec& buffer = find_buffer(buffers, name, place + key, "");
    buffer.scratch = !buffer.output;
    return buffer;
  };
  for (const Argument& argument : step.args) {
    if (argument.kind != Argument::Kind::buffer) continue;
    find_buffer(buffers, argument.name, place + ".args",
                " (a number is passed with its type, as in {\"int\": \"n\"})");
  }
  if (!step.while_flag.empty()) written(step.while_flag, ".while");
  for (const auto& [first, second] : step.swaps) {
    const BufferSpec& one = written(first, ".swap");
    const BufferSpec& other = written(second, ".swap");
    if (one.type.scalar != other.type.scalar || one.image.empty() != other.image.empty()) {
      throw Error(place + ".swap: '" + first + "' and '" + second + "' must have the same type");
    }
  }
}

}  // namespace

bool KernelDescription::default_is_reference() const {
  return reference.empty() && reference_command.empty() &&
         std::ranges::any_of(buffers, [](const BufferSpec& buffer) {
           return buffer.output && !buffer.has_expect();
         });
}

std::vector<std::string> kernel_description_keys() { return {"buffers", "setup", "reference"}; }

std::vector<std::string> read_command(const JsonObject& object) {
  const Json& json = object.at("command");
  require_kind(json, json.is_array() && !json.empty(), object.place("command"),
               "a list of the program and its arguments (no shell is used)");
  return object.list("command", [](const Json& item, const std::string& place) {
    return read_value(item, place).text();
  });
}

KernelDescription read_kernel_description(const JsonObject& file,
                                          const std::vector<Step>& launches) {
  KernelDescription description;
  file.for_each_member("buffers",
                       [&](const std::string& name, const Json& json, const std::string& place) {
                         description.buffers.push_back(read_buffer(name, json, place));
                       });
  description.setup = file.list("setup", read_step);
  if (file.has("reference") && file.at("reference").contains("command")) {
    description.reference_command =
        read_command(JsonObject(file.at("reference"), "reference", {"command"}));
  } else {
    description.reference = file.list("reference", read_step);
  }
  const auto link = [&](const Step& step, const std::string& place) {
    link_buffers(step, place, description.buffers);
  };
  for_each_step(launches, "launches", link);
  for_each_step(description.setup, "setup", link);
  for_each_step(description.reference, "reference", link);
  return description;
}

KernelDescription parse_kernel_description(const std::string& text,
                                           const std::vector<Step>& launches) {
  const Json json = parse_json(text);
  return read_kernel_description(JsonObject(json, "", kernel_description_keys()), launches);
}

}  // namespace ocltune
