#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "ocltune/draft/capture/captured_problem.hpp"
#include "ocltune/draft/capture/launch_groups.hpp"
#include "ocltune/runtime/captured_launch.hpp"
#include "ocltune/runtime/hash.hpp"

namespace ocltune::capture {
namespace {

constexpr std::size_t line_width = 100;

/// On one line, with a space after each comma and colon.
std::string flat(const Json& json) {
  if (!json.is_structured()) return json_text(json);
  std::vector<std::string> items;
  for (const auto& item : json.items()) {
    items.push_back((json.is_object() ? json_text(item.key()) + ": " : "") + flat(item.value()));
  }
  return fmt::format(fmt::runtime(json.is_object() ? "{{{}}}" : "[{}]"), fmt::join(items, ", "));
}

/// On one line if it fits, and otherwise with a line for each item.
std::string laid_out(const Json& json, std::size_t indent) {
  const std::string line = flat(json);
  if (!json.is_structured() || indent + 16 + line.size() <= line_width) return line;
  const bool is_row = json.is_array() && std::ranges::none_of(json, &Json::is_structured);
  if (is_row && !json.front().is_string()) return line;
  const std::string margin(indent, ' ');
  std::vector<std::string> items;
  for (const auto& item : json.items()) {
    items.push_back(margin + "  " + (json.is_object() ? json_text(item.key()) + ": " : "") +
                    laid_out(item.value(), indent + 2));
  }
  return fmt::format("{}\n{}\n{}{}", json.is_object() ? '{' : '[', fmt::join(items, ",\n"), margin,
                     json.is_object() ? '}' : ']');
}

/// Words from elsewhere must not end a comment's line.
std::string comment(std::string text, std::size_t indent = 2) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, ' ');
  return fmt::format("{}// {}\n", std::string(indent, ' '), text);
}

/// The groups that the problem stands for, the slowest first.
std::vector<const LaunchGroup*> groups_of(const CapturedProblem& problem) {
  std::vector<const LaunchGroup*> groups;
  for (const ChosenSample& sample : problem.samples.chosen) {
    if (std::ranges::count(groups, sample.group) == 0) groups.push_back(sample.group);
  }
  return groups;
}

/// For each power of two, the largest size up to it that divides a group's ranges. One that divided
/// only some of many ranges would speed up only those.
std::set<std::size_t> group_sizes(const CapturedProblem& problem, std::size_t axis) {
  std::set<std::size_t> sizes;
  for (const LaunchGroup* group : groups_of(problem)) {
    std::size_t range = 0;
    for (const LaunchValues& launch : known_launches(*group)) {
      range = std::gcd(range, launch.global[axis]);
    }
    for (std::size_t limit = 1; limit <= 1024; limit *= 2) {
      std::size_t size = limit;
      while (range % size != 0) --size;
      sizes.insert(size);
    }
  }
  return sizes;
}

struct GroupSpace {
  Json parameters = Json::object();
  Json defaults = Json::object();
  Json constraints = Json::array();
  std::vector<std::string> names;
};

GroupSpace group_space(const CapturedProblem& problem, const LaunchDescription& description) {
  GroupSpace space;
  const std::vector<std::size_t>& local = problem.record.local;
  const Json& global = description.launch.at("global");
  for (std::size_t axis = 0; axis < global.size(); ++axis) {
    std::string name = fmt::format("GROUP_{}", "XYZ"[axis]);
    while ((problem.source + problem.options).find(name) != std::string::npos) name += '_';
    const std::size_t own = local.empty() ? 0 : local[axis];
    std::set<std::size_t> sizes = group_sizes(problem, axis);
    sizes.insert(own);
    space.parameters[name] = sizes;
    space.defaults[name] = own;
    if (global[axis].is_string()) {
      space.constraints.push_back(
          fmt::format("{0} == 0 or {1} % {0} == 0", name, global[axis].get<std::string>()));
    }
    if (local.empty() && axis > 0) {
      space.constraints.push_back(fmt::format("({} == 0) == ({} == 0)", name, space.names[0]));
    }
    space.constraints.push_back(fmt::format("{} <= device.max_work_item_sizes[{}]", name, axis));
    space.names.push_back(name);
  }
  space.constraints.push_back(
      fmt::format("{} <= device.max_work_group_size", fmt::join(space.names, " * ")));
  return space;
}

std::string parameters_text(const CapturedProblem& problem, const GroupSpace& groups) {
  std::string text;
  if (!problem.traits.macros.empty() && problem.comparison != Comparison::none) {
    text += comment("To tune a macro, uncomment its line and add values after the program's.", 4);
    for (const auto& [name, value] : problem.traits.macros) {
      const Value number = Value::from_text(value);
      const Json listed = number.text() == value ? Json(number) : Json(value);
      text += comment(
          fmt::format("{}: [{}]{}", json_text(name), flat(listed), groups.names.empty() ? "" : ","),
          4);
    }
  }
  if (!problem.not_tuned.empty()) {
    text += comment("Nothing is tuned: " + problem.not_tuned + ".", 4);
  } else if (groups.names.empty()) {
    text += comment("The work-group keeps its shape: " + problem.traits.group_use + ".", 4);
  } else if (problem.record.local.empty()) {
    text += comment("With 0, the driver chooses the work-group, as it does in the program.", 4);
  }
  for (const std::string& name : groups.names) {
    text += fmt::format("    \"{}\": {}{}\n", name, flat(groups.parameters.at(name)),
                        name == groups.names.back() ? "" : ",");
  }
  return "  \"parameters\": {\n" + text + "  }";
}

Json captured_json(const CapturedProblem& problem, const LaunchDescription& description) {
  Json json = {{"programs", problem.programs},
               {"unedited", build_hash(problem.source, problem.options)},
               {"layout", layout_text(problem.record.layout)},
               {"launch", description.launch}};
  if (!description.extents.empty()) json["extents"] = description.extents;
  if (!description.exact.empty()) json["exact"] = description.exact;
  if (problem.samples.between) json["between"] = true;
  return json;
}

}  // namespace

std::string file_stem(const CapturedProblem& problem) {
  std::string kernel = problem.record.kernel.substr(0, 100);
  std::ranges::replace_if(
      kernel, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  const std::size_t count = groups_of(problem).size();
  return kernel + "-" + (count > 1 ? fmt::format("{}-sizes", count) : range_text(problem.record));
}

std::string problem_name(const CapturedProblem& problem) {
  const LaunchRecord& record = problem.record;
  const LaunchDescription description = describe_launches(problem);
  // Which of them is the slowest may change from one capture to the next.
  std::set<std::string> ranges;
  for (const LaunchGroup* group : groups_of(problem)) ranges.insert(range_text(*group));
  const std::string identity = record.program + record.device + layout_text(record.layout) +
                               json_text(Json{description.launch, description.extents, ranges});
  return file_stem(problem) + "-" + content_hash(identity).substr(0, 8);
}

std::string problem_text(const CapturedProblem& problem) {
  const LaunchDescription description = describe_launches(problem);
  const bool is_tuned = problem.not_tuned.empty();
  const GroupSpace groups = is_tuned && problem.traits.group_use.empty()
                                ? group_space(problem, description)
                                : GroupSpace();
  Json launch = description.launch;
  if (!groups.names.empty()) launch["local"] = groups.names;

  std::vector<std::string> members;
  const auto add = [&](const char* key, const Json& json, const std::string& note = "") {
    if (json.is_structured() && json.empty()) return;
    members.push_back(
        fmt::format("{}  \"{}\": {}", note.empty() ? "" : comment(note), key, laid_out(json, 2)));
  };
  add("name", problem_name(problem));
  add("source", problem.source_file);
  if (!problem.options.empty()) add("options", problem.options);
  if (is_tuned && problem.wants_variants) add("rewrite", true);
  add("sizes", description.sizes,
      "These differ between the program's launches. The data files hold only these values.");
  members.push_back(parameters_text(problem, groups));
  members.push_back("  \"default\": " + flat(groups.defaults));
  add("constraints", groups.constraints);
  add("buffers", description.buffers,
      problem.comparison == Comparison::close
          ? "The kernel's results may differ from run to run, so real numbers get a tolerance."
          : "");
  add("launches", Json::array({launch}));
  add("samples", description.samples,
      "Further launches. A winner must be right at them, and one with a weight is tuned for too.");
  add("captured", captured_json(problem, description),
      "ocltune exec knows the program's launch by this. Leave it as it is.");
  std::vector<std::string> shapes;
  for (const LaunchGroup* group : groups_of(problem)) shapes.push_back(shape_text(*group));
  return fmt::format("{}{{\n{}\n}}\n",
                     comment(fmt::format("{} at {}, captured on {}.", problem.record.kernel,
                                         fmt::join(shapes, ", "), problem.record.device),
                             0),
                     fmt::join(members, ",\n"));
}

}  // namespace ocltune::capture
