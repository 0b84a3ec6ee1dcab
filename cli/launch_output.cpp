#include "ocltune/cli/launch_output.hpp"

#include "ocltune/runtime/launch_list.hpp"

namespace ocltune::cli {
namespace {

JsonOutput value_json(const BoundArgument& argument) {
  const ElementType type = argument.declared.type;
  std::vector<Value> lanes;
  for (std::size_t lane = 0; lane < type.lanes; ++lane) {
    // GCC 12 wrongly warns of an uninitialised string where this is moved.
    const Value number = load_number(type.scalar, &argument.value[lane * size_of(type.scalar)]);
    lanes.push_back(number);
  }
  return lanes.size() == 1 ? JsonOutput(lanes.front()) : JsonOutput(Value(lanes));
}

JsonOutput bytes_json(const std::string& bytes) {
  return JsonOutput().set("bytes", std::vector<unsigned char>(bytes.begin(), bytes.end()));
}

/// As in a problem file.
JsonOutput bound_argument_json(const Plan& plan, const BoundArgument& argument) {
  switch (argument.declared.kind) {
    case Argument::Kind::buffer:
      return argument.buffer;
    case Argument::Kind::value:
      if (argument.declared.is_words()) return bytes_json(argument.value);
      return JsonOutput().set(argument.declared.type.name(), value_json(argument));
    case Argument::Kind::local:
      return JsonOutput().set("local", argument.local_bytes);
    case Argument::Kind::bytes:
      return bytes_json(argument_bytes(plan, argument.declared));
    default:
      return nullptr;
  }
}

}  // namespace

void add_launches(JsonOutput& json, const Plan& plan, const Scope& scope) {
  const LaunchList list = list_launches(plan, scope);
  JsonOutput launches = JsonOutput::array();
  for (std::size_t index = 0; index < list.launches.size(); ++index) {
    const Launch& launch = list.launches[index];
    const std::string& flag = list.repeat_while[index];
    JsonOutput args = JsonOutput::array();
    for (const BoundArgument& argument : launch.args)
      args.push(bound_argument_json(plan, argument));
    JsonOutput entry;
    entry.set("kernel", launch.step.kernel).set("options", build_options(plan, launch.step, scope));
    entry.set("args", args).set("global", launch.global);
    entry.set("local", launch.local.empty() ? nullptr : JsonOutput(launch.local));
    launches.push(entry.set("repeat_while", flag.empty() ? nullptr : JsonOutput(flag)));
  }
  JsonOutput scratch;
  for (const auto& [name, count] : scratch_counts(plan)) {
    scratch.set(name, evaluate_count(count, scope));
  }
  const bool is_complete = list.needs_enqueue.empty();
  json.set("launches", is_complete ? launches : nullptr).set("scratch", scratch);
  json.set("needs_enqueue", is_complete ? nullptr : JsonOutput(list.needs_enqueue));
}

}  // namespace ocltune::cli
