#include "ocltune/problem/problem_file.hpp"

#include <algorithm>

#include "ocltune/base/command_template.hpp"
#include "ocltune/base/files.hpp"
#include "ocltune/problem/captured_source.hpp"
#include "ocltune/problem/data_file.hpp"
#include "ocltune/problem/dependencies.hpp"
#include "ocltune/problem/goal.hpp"
#include "ocltune/problem/kernel_description.hpp"
#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/problem/source/source_files.hpp"
#include "ocltune/problem/source/source_scan.hpp"
#include "ocltune/problem/t1/t1_file.hpp"
#include "ocltune/runtime/buffer_json.hpp"
#include "ocltune/runtime/launches.hpp"
#include "ocltune/runtime/plan_json.hpp"

namespace ocltune {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_problem_bytes = 4 * mebibyte;
constexpr std::size_t max_argument_bytes = 65536;

void load_data(Problem& problem, const KernelDescription& description) {
  const auto load = [&](const std::string& file, const std::string& place, Scalar scalar) {
    if (file.empty() || problem.files.contains(file)) return;
    const Bytes& bytes = problem.files[file] = at_place(place, [&] {
      return Bytes::shared_copy(read_bytes(fs::path(problem.folder) / file, max_data_bytes));
    });
    at_place(place + ": " + file, [&] { check_data_file(bytes, scalar); });
  };
  std::string programs;
  const auto fingerprint = [&](const std::vector<std::string>& command) {
    if (!command.empty()) {
      programs += fingerprints(problem, program_files(problem.folder, command));
      find_programs(problem, command, /*search_path=*/false);
    }
  };
  for (const BufferSpec& buffer : description.buffers) {
    const std::string& fill = buffer.fill.file;
    const std::string place = "buffers." + buffer.name + ".fill";
    std::error_code not_a_file;
    if (!fill.empty() && fill.find('.') == std::string::npos && !problem.files.contains(fill) &&
        !fs::exists(fs::path(problem.folder) / fill, not_a_file)) {
      throw Error(place + ": there is no file " + in_quotes(fill) +
                  "; give \"random\", a number, a range [low, high], a file or a command");
    }
    load(fill, place, buffer.type.scalar);
    load(buffer.expect.file, "buffers." + buffer.name + ".expect", buffer.type.scalar);
    fingerprint(buffer.fill.command);
  }
  for (const Sample& sample : description.samples) {
    for (const BufferSpec& buffer : at_sample(description, sample.sizes).buffers) {
      load(buffer.fill.file, "samples", buffer.type.scalar);
      load(buffer.expect.file, "samples", buffer.type.scalar);
    }
  }
  fingerprint(description.reference_command);
  fingerprint(description.verify_command);
  problem.fingerprints += programs;
  for (const auto& steps : {problem.plan.launches, description.setup, description.reference}) {
    find_headers(problem, steps);
    for_each_step(steps, "", [&](const Step& step, const std::string&) {
      for (const Argument& argument : step.args) {
        if (argument.kind != Argument::Kind::bytes || argument.name.empty()) continue;
        load(argument.name, step.kernel, Scalar::u8);
        const std::string_view bytes = problem.files.at(argument.name);
        if (bytes.size() > max_argument_bytes) {
          throw Error(step.kernel + ": " + argument.name +
                      " is above the limit of 64 KiB for an argument; pass it as a buffer");
        }
        problem.plan.argument_files[argument.name] = bytes;
      }
    });
  }
}

void read_kernel_problem(const JsonObject& file, const ProblemText& text, Problem& problem) {
  const Plan& plan = problem.plan;
  if (plan.launches.empty()) throw Error("'launches' is missing or empty; add the kernel's launch");
  const KernelDescription description = read_kernel_description(file, plan.launches);
  if (text.source) {
    problem.source = *text.source;
  } else {
    const std::vector<std::string> files = read_list(file.at("source"), "source", read_string);
    problem.source =
        at_place("source", [&] { return read_source(problem.folder, files, plan.options); });
  }
  problem.wants_variants = file.optional("rewrite", read_flag).value_or(false);
  const std::string cache = file.optional("cache", read_string).value_or("warm");
  if (cache != "warm" && cache != "cold") {
    throw Error("cache: " + in_quotes(cache) + " is neither \"warm\" nor \"cold\"");
  }
  problem.cold_cache = cache == "cold";
  if (const auto hash = file.optional("original_hash", read_string)) {
    problem.plan.generated = {*hash, problem.source};
  }
  Json kept = Json::object();
  for (const std::string& key : kernel_description_keys()) {
    if (file.has(key)) kept[key] = file.at(key);
  }
  problem.workload = kernel_workload_name;
  problem.description = json_text(kept);
  problem.default_is_reference = description.default_is_reference();
  // Captured data fit only the scalars that they were captured with.
  problem.derives_sizes = !plan.captured;
  check_kernel_description(plan, description);
  if (!description.checks_outputs(plan.sizes)) leave_unchecked(problem);
  problem.plan.buffers.assign(description.buffers.begin(), description.buffers.end());
  // An application has no `verify` command, and no comparison stands in for one.
  for (PlanBuffer& buffer : problem.plan.buffers) {
    if (buffer.output && !description.verify_command.empty())
      buffer.compare = {.count = Expression("0")};
  }
  problem.plan.setup = description.setup;
  link_to_source(problem.plan, problem.source);
  if (plan.captured) link_captured_launch(problem.plan, problem.source);
  for (const Sample& sample : description.samples) {
    problem.check_sizes.push_back(
        at_place("samples", [&] { return with_sizes(plan.sizes, sample.sizes); }));
  }
  problem.shapes = shapes_of(description.samples, plan.sizes);
  load_data(problem, description);
}

void read_command_problem(const JsonObject& file, Problem& problem) {
  for (const std::string key :
       {"source", "buffers", "launches", "setup", "reference", "verify", "cache"}) {
    if (file.has(key)) {
      throw Error("'command' takes the place of '" + key + "'; remove one of them");
    }
  }
  const std::vector<std::string> command = read_command(file);
  Scope holes;
  for (const std::string& name : visible_names(problem.plan)) holes[name] = 0;
  // Where a parameter has no hole, what looks like a script's own braces is likely its misspelling.
  const bool lacks_hole =
      std::ranges::any_of(problem.plan.space.parameters, [&](const ParameterSpec& parameter) {
        return json_text(command).find("{" + parameter.name + "}") == std::string::npos;
      });
  at_place("command", [&] { fill_holes(command, holes, lacks_hole); });
  problem.workload = command_workload_name;
  problem.description = json_text(command);
  problem.source =
      problem.description + "\n" + fingerprints(problem, program_files(problem.folder, command));
  find_programs(problem, command, /*search_path=*/true);
  problem.traits = host_traits;
}

/// Takes the files of `text`.
Problem read_problem(const Json& json, ProblemText& text, const Scope& sizes) {
  const JsonObject file(json, "", problem_file_keys());
  Problem problem{.origin = text.origin, .plan = read_plan(file)};
  if (problem.plan.name.empty()) problem.plan.name = fs::path(text.origin).stem();
  problem.plan.sizes = at_place("--size", [&] { return with_sizes(problem.plan.sizes, sizes); });
  problem.check_sizes = file.list("check_sizes", read_sizes);
  problem.counts = {file.optional("flops", read_expression),
                    file.optional("bytes", read_expression),
                    file.optional("local_bytes", read_expression)};
  const auto objectives = file.list("objective", read_expression);
  at_place("objective", [&] { set_objectives(problem, objectives); });
  const auto requirements = file.list("require", read_expression);
  at_place("require", [&] { set_requirements(problem, requirements); });
  problem.folder = fs::absolute(text.folder);
  problem.files = std::move(text.files);
  problem.fingerprints =
      at_place("depends", [&] { return fingerprints(problem, file.list("depends", read_string)); });
  check_names(problem);
  if (file.has("command")) {
    read_command_problem(file, problem);
  } else if (text.source || file.has("source") || file.has("launches")) {
    read_kernel_problem(file, text, problem);
  }
  return problem;
}

/// Whatever is wrong with its kernel, the space of a T1 file is of use.
Problem read_t1_problem(const Json& json, ProblemText& text, const Scope& sizes) {
  if (!sizes.empty()) throw Error("--size: a T1 file has no named sizes; edit the file");
  const JsonObject file = t1_object(json, "");
  auto [keys, lists] = translate_t1_space(file);
  keys["name"] = t1_name(file, text.origin);
  Problem problem = read_problem(keys, text, {});
  try {
    keys.update(translate_t1_kernel(file, lists, text.folder));
    problem = read_problem(keys, text, {});
    read_t1_budget(file, problem);
  } catch (const Error& error) {
    problem.why_not_runnable = text.origin + ": " + error.what();
  }
  return problem;
}

void refuse_results(const Json& json) {
  if ((json.contains("cache") && json.at("cache").is_object()) || json.contains("results")) {
    throw Error("it holds results, not a problem; give it to replay, explain or import --trials");
  }
  if (json.contains("format") && json.at("format") == "ocltune-bests") {
    throw Error("it holds bests, not a problem; give it to import, or after -o or --bests");
  }
}

}  // namespace

std::vector<std::string> problem_file_keys() {
  std::vector<std::string> keys = plan_keys();
  keys.emplace_back("cache");
  for (const std::string& key : kernel_description_keys()) keys.push_back(key);
  keys.insert(keys.end(), {"source", "command", "depends", "check_sizes", "objective", "require",
                           "flops", "bytes", "local_bytes", "rewrite", "original_hash", "$schema"});
  return keys;
}

Problem parse_problem(ProblemText text, const Scope& sizes) {
  return at_place(text.origin, [&] {
    const Json json = parse_json(text.json);
    if (is_t1(json)) return read_t1_problem(json, text, sizes);
    refuse_results(json);
    return read_problem(json, text, sizes);
  });
}

Problem read_problem_file(const fs::path& file, const Scope& sizes) {
  if (file.extension() == ".cl") {
    throw Error(file.string() + " is a kernel, not a problem file; write one with: ocltune init " +
                file.string());
  }
  if (std::error_code missing; !file.has_extension() && !fs::exists(file, missing)) {
    throw Error("cannot read " + file.string() + ": it is neither a file nor a built-in problem; " +
                "give the problem file's path, such as " + file.string() + ".json");
  }
  const fs::path folder = fs::absolute(file).parent_path();
  Problem problem = parse_problem({file, read_text(file, max_problem_bytes), folder}, sizes);
  problem.file = fs::weakly_canonical(folder) / file.filename();
  return problem;
}

}  // namespace ocltune
