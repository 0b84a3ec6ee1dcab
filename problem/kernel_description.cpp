#include "ocltune/problem/kernel_description.hpp"

#include <algorithm>

#include "ocltune/runtime/buffer_json.hpp"
#include "ocltune/runtime/plan_json.hpp"

namespace ocltune {
namespace {

Fill read_expect(const Json& json, const std::string& place) {
  if (json.is_object()) return read_formula(json, place);
  const std::string file = read_string(json, place);
  return {.kind = file.empty() ? Fill::Kind::none : Fill::Kind::file, .file = file};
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

BufferSpec read_buffer(const std::string& name, const Json& json, const std::string& place) {
  std::vector<std::string> keys = plan_buffer_keys();
  keys.insert(keys.end(), {"expect", "tolerance", "compare"});
  const JsonObject object(json, place, keys);
  // The name becomes a file's name for commands and `run --outputs`.
  if (name.empty() || name.find('/') != std::string::npos) {
    throw object.error("a buffer's name cannot be empty or hold '/'");
  }
  BufferSpec buffer{read_plan_buffer(name, object)};
  if (!object.has("output")) buffer.output = object.has("expect");
  buffer.expect = object.optional("expect", read_expect).value_or(Fill{});
  buffer.tolerance = object.optional("tolerance", read_tolerance);
  buffer.compare = object.optional("compare", read_compare_rule).value_or(CompareRule{});
  if (buffer.output && buffer.scratch) throw object.error("it is 'output' or 'scratch', not both");
  for (const std::string key : {"expect", "tolerance", "compare"}) {
    if (object.has(key) && !buffer.output) {
      throw object.error("'" + key + "' needs \"output\": true");
    }
  }
  return buffer;
}

}  // namespace

bool KernelDescription::default_is_reference() const {
  return reference.empty() && reference_command.empty() && verify_command.empty() &&
         std::ranges::any_of(buffers, [](const BufferSpec& buffer) {
           return buffer.output && !buffer.has_expect();
         });
}

bool KernelDescription::checks_outputs(const Scope& sizes) const {
  const auto is_size = [&](const std::string& name) { return sizes.contains(name); };
  return !verify_command.empty() || std::ranges::any_of(buffers, [&](const BufferSpec& buffer) {
    const std::optional<Expression>& count = buffer.compare.count;
    return buffer.output && (!count || !std::ranges::all_of(count->names(), is_size) ||
                             count->evaluate(sizes).truth());
  });
}

std::vector<std::string> kernel_description_keys() {
  return {"buffers", "setup", "reference", "verify", "samples"};
}

KernelDescription read_kernel_description(const JsonObject& file,
                                          const std::vector<Step>& launches) {
  KernelDescription description;
  file.for_each_member("buffers",
                       [&](const std::string& name, const Json& json, const std::string& place) {
                         description.buffers.push_back(read_buffer(name, json, place));
                       });
  description.samples = read_samples(file, description.buffers);
  description.setup = file.list("setup", read_step);
  if (file.has("reference") && file.at("reference").contains("command")) {
    description.reference_command =
        read_command(JsonObject(file.at("reference"), "reference", {"command"}));
  } else {
    description.reference = file.list("reference", read_step);
  }
  if (file.has("verify")) {
    description.verify_command = read_command(JsonObject(file.at("verify"), "verify", {"command"}));
  }
  std::vector<PlanBuffer> linked(description.buffers.begin(), description.buffers.end());
  link_buffers(launches, "launches", linked);
  link_buffers(description.setup, "setup", linked);
  link_buffers(description.reference, "reference", linked);
  for (std::size_t index = 0; index < linked.size(); ++index) {
    static_cast<PlanBuffer&>(description.buffers[index]) = linked[index];
  }
  return description;
}

KernelDescription parse_kernel_description(const std::string& text,
                                           const std::vector<Step>& launches) {
  const Json json = parse_json(text);
  return read_kernel_description(JsonObject(json, "", kernel_description_keys()), launches);
}

}  // namespace ocltune
