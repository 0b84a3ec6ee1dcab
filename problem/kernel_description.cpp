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

BufferSpec read_buffer(const std::string& name, const Json& json, const std::string& place) {
  std::vector<std::string> keys = plan_buffer_keys();
  keys.emplace_back("expect");
  const JsonObject object(json, place, keys);
  // The name becomes a file's name for commands and `run --outputs`.
  if (name.empty() || name.find('/') != std::string::npos) {
    throw object.error("a buffer's name cannot be empty or hold '/'");
  }
  BufferSpec buffer{read_plan_buffer(name, object)};
  if (!object.has("output")) buffer.output = object.has("expect");
  buffer.expect = object.optional("expect", read_expect).value_or(Fill{});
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
