#include <algorithm>

#include "ocltune/runtime/argument_json.hpp"
#include "ocltune/runtime/buffer_json.hpp"
#include "ocltune/runtime/compiler_options.hpp"
#include "ocltune/runtime/plan_json.hpp"

namespace ocltune {
namespace {

std::string read_options(const JsonObject& object) {
  if (object.has("options") && object.at("options").is_string()) {
    return object.required("options", read_string);
  }
  return joined_options(object.list("options", read_string));
}

std::array<std::string, 2> read_swap(const Json& json, const std::string& place) {
  const std::vector<std::string> names = read_list(json, place, read_string);
  if (names.size() != 2 || names[0] == names[1]) {
    throw Error(place + ": name two different buffers");
  }
  return {names[0], names[1]};
}

/// In a list, as elsewhere in a launch, a string is an expression.
Expression read_passes(const Json& json, const std::string& place) {
  if (!json.is_array()) {
    require_kind(json, json.is_string(), place, "a list, or an expression such as \"range(8)\"");
    return read_expression(json, place);
  }
  std::string items;
  for (const Expression& item : read_list(json, place, read_expression)) {
    items += (items.empty() ? "" : ", ") + item.text();
  }
  return at_place(place, [&] { return Expression("[" + items + "]"); });
}

Step read_loop(const Json& json, const std::string& place) {
  const JsonObject object(json, place, {"for", "in", "while", "launches", "swap", "when"});
  Step loop;
  loop.when = object.optional("when", read_expression);
  loop.variable = object.optional("for", read_string).value_or("");
  loop.passes = object.optional("in", read_passes);
  loop.while_flag = object.optional("while", read_string).value_or("");
  if (!loop.passes && loop.while_flag.empty()) {
    throw object.error("a group of launches needs 'for' with 'in', or 'while'");
  }
  if (object.has("for") && !is_identifier(loop.variable)) {
    throw object.error("'for' takes just the variable's name, and 'in' its values");
  }
  loop.body = object.list("launches", read_step);
  if (loop.body.empty()) throw object.error("the group has no 'launches'; add at least one");
  if (object.has("swap")) {
    const Json& swap = object.at("swap");
    const bool several = swap.is_array() && !swap.empty() && swap.front().is_array();
    loop.swaps = several
                     ? object.list("swap", read_swap)
                     : std::vector<std::array<std::string, 2>>{object.required("swap", read_swap)};
  }
  return loop;
}

Step read_read_back(const Json& json, const std::string& place) {
  const JsonObject object(json, place, {"read", "as", "index", "when"});
  Step step;
  step.when = object.optional("when", read_expression);
  step.read = object.required("read", read_string);
  step.variable = object.required("as", read_string);
  step.index = object.optional("index", read_expression);
  if (step.read.empty()) throw object.error("'read' is empty; name the buffer");
  if (!is_identifier(step.variable)) throw object.error("'as' takes the name of a variable");
  return step;
}

ParameterSpec read_parameter(const std::string& name, const Json& json, const std::string& place) {
  const auto read_values = [](const Json& values, const std::string& where) {
    if (values.is_string()) return read_expression(values, where);
    const Value list = read_list(values, where, read_value);
    return at_place(where, [&] { return Expression::constant(list); });
  };
  if (!json.is_object()) return {name, read_values(json, place)};
  const JsonObject object(json, place, {"values", "when"});
  return {name, object.required("values", read_values), object.optional("when", read_expression)};
}

Config read_partial_config(const Json& json, const std::string& place, const SpaceSpec& space) {
  std::vector<std::string> names;
  for (const ParameterSpec& parameter : space.parameters) names.push_back(parameter.name);
  require_kind(json, json.is_object(), place, "an object of names and values");
  Config config;
  for (const auto& member : json.items()) {
    const std::string& name = member.key();
    if (std::ranges::find(names, name) == names.end()) {
      throw Error(place + ": " + unknown_name("parameter", name, names).what());
    }
    config[name] = read_value(member.value(), (place + ".").append(name));
  }
  return config;
}

void read_buffers(const JsonObject& object, Plan& plan) {
  using Text = const std::string&;
  plan.describes_buffers = !object.has("scratch_counts");
  object.for_each_member("scratch_counts", [&](Text name, const Json& count, Text place) {
    plan.buffers.push_back({.name = name,
                            .type = {Scalar::u8},
                            .count = read_expression(count, place),
                            .scratch = true});
  });
  if (!plan.describes_buffers) return;
  object.for_each_member("buffers", [&](Text name, const Json& json, Text place) {
    plan.buffers.push_back(read_plan_buffer(name, JsonObject(json, place, plan_buffer_keys())));
  });
  plan.setup = object.list("setup", read_step);
  for (const Value& position : object.list("tuned_setup", read_value)) {
    plan.tuned_setup.insert(static_cast<std::size_t>(position.integer()));
  }
  object.for_each_member("argument_files", [&](Text name, const Json& bytes, Text place) {
    plan.argument_files[name] = read_byte_list(bytes, place);
  });
  // A workload of the program's own may give its launches' names any meaning.
  if (plan.buffers.empty()) return;
  link_buffers(plan.launches, "launches", plan.buffers);
  link_buffers(plan.setup, "setup", plan.buffers);
}

CapturedLaunch read_captured(const Json& json, const std::string& place) {
  const JsonObject object(json, place,
                          {"programs", "unedited", "layout", "launch", "between", "exact",
                           "extents", "macros", "source"});
  const std::vector<std::string> exact = object.list("exact", read_string);
  const std::vector<std::string> macros = object.list("macros", read_string);
  return {.programs = object.list("programs", read_string),
          .unedited = object.required("unedited", read_string),
          .layout = object.required("layout", read_string),
          .launch = object.required("launch", read_step),
          .between = object.optional("between", read_flag).value_or(false),
          .exact = {exact.begin(), exact.end()},
          .extents = object.list("extents", read_expression),
          .macros = {macros.begin(), macros.end()},
          .source = object.optional("source", read_string).value_or("")};
}

}  // namespace

Step read_step(const Json& json, const std::string& place) {
  if (json.contains("read") && !json.contains("kernel")) return read_read_back(json, place);
  const bool is_loop = !json.contains("kernel") && (json.contains("launches") ||
                                                    json.contains("for") || json.contains("while"));
  if (is_loop) return read_loop(json, place);
  const JsonObject object(json, place,
                          {"kernel", "args", "global", "local", "offset", "when", "options"});
  Step launch;
  launch.when = object.optional("when", read_expression);
  launch.kernel = object.required("kernel", read_string);
  launch.args = object.list("args", read_argument);
  launch.global = read_list(object.at("global"), object.place("global"), read_expression);
  launch.local = object.list("local", read_expression);
  launch.offset = object.list("offset", read_expression);
  launch.options = read_options(object);
  if (launch.kernel.empty()) throw object.error("'kernel' is empty; name the kernel");
  if (launch.global.empty() || launch.global.size() > 3) {
    throw object.error("'global' takes one, two or three sizes");
  }
  if (!launch.local.empty() && launch.local.size() != launch.global.size()) {
    throw object.error("'local' and 'global' differ in length; give a size for each dimension");
  }
  if (!launch.offset.empty() && launch.offset.size() != launch.global.size()) {
    throw object.error("'offset' and 'global' differ in length; give an offset for each dimension");
  }
  return launch;
}

Scope read_sizes(const Json& json, const std::string& place) {
  require_kind(json, json.is_object(), place, "an object of names and numbers");
  Scope sizes;
  for (const auto& member : json.items()) {
    const std::string inner = place + "." + member.key();
    const Expression size = read_expression(member.value(), inner);
    // It would keep its value when --size or check_sizes changes the other.
    if (!size.names().empty()) {
      throw Error(inner + ": a size is a plain number, so it cannot use " +
                  in_quotes(size.names().front()) + "; put a computed value under 'defines'");
    }
    const Value value = at_place(inner, [&] { return as_size(size.evaluate({})); });
    sizes[member.key()] = value;
  }
  return sizes;
}

std::vector<std::string> plan_keys() {
  return {"name",        "options", "sizes",     "parameters", "defines",
          "constraints", "default", "try_first", "launches",   "captured"};
}

Plan read_plan(const JsonObject& file) {
  using Text = const std::string&;
  Plan plan;
  plan.name = file.optional("name", read_string).value_or("");
  plan.options = read_options(file);
  plan.sizes = file.optional("sizes", read_sizes).value_or(Scope{});
  file.for_each_member("parameters", [&](Text name, const Json& json, Text place) {
    plan.space.parameters.push_back(read_parameter(name, json, place));
  });
  file.for_each_member("defines", [&](Text name, const Json& json, Text place) {
    plan.space.defines.push_back({name, read_expression(json, place)});
  });
  plan.space.constraints = file.list("constraints", read_expression);
  const auto read_changes = [&](const Json& json, Text place) {
    return read_partial_config(json, place, plan.space);
  };
  plan.stated_default = file.optional("default", read_changes);
  plan.try_first = file.list("try_first", read_changes);
  plan.launches = file.list("launches", read_step);
  plan.captured = file.optional("captured", read_captured);
  return plan;
}

void from_json(const Json& json, Plan& plan) {
  std::vector<std::string> keys = plan_keys();
  keys.insert(keys.end(), {"launch_only", "unroll_factors", "buffers", "setup", "tuned_setup",
                           "argument_files", "scratch_counts", "generated"});
  const JsonObject object(json, "", keys);
  plan = read_plan(object);
  for (const std::string& name : object.list("launch_only", read_string)) {
    plan.launch_only.insert(name);
  }
  for (const std::string& name : object.list("unroll_factors", read_string)) {
    plan.unroll_factors.insert(name);
  }
  // Stores and bests of version 1 mark each of those with a define.
  for (const ParameterSpec& parameter : plan.space.parameters) {
    const std::string mark = parameter.name + "_only_unrolls";
    if (plan.launch_only.erase(mark) == 0) continue;
    std::erase_if(plan.space.defines, [&](const Define& define) { return define.name == mark; });
    plan.unroll_factors.insert(parameter.name);
  }
  if (object.has("generated")) {
    const JsonObject source(object.at("generated"), "generated",
                            {"original_hash", "text", "original_id"});
    plan.generated = {source.required("original_hash", read_string),
                      source.required("text", read_string),
                      source.required("original_id", read_string)};
  }
  read_buffers(object, plan);
}

}  // namespace ocltune
