#include "ocltune/tuner/library/problem_builder.hpp"

#include "ocltune/base/files.hpp"
#include "ocltune/problem/problem_file.hpp"
#include "ocltune/runtime/argument_json.hpp"
#include "ocltune/runtime/hash.hpp"
#include "ocltune/runtime/json.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

Json launch_json(const KernelLaunch& launch) {
  Json json;
  json["kernel"] = launch.kernel;
  for (const auto& [type, text, whole] : launch.args) {
    Json& argument = json["args"].emplace_back();
    if (whole.empty()) {
      (type.empty() ? argument : argument[type]) = text;
    } else {
      argument = parse_json(whole);
    }
  }
  for (const Term& size : launch.global) json["global"].push_back(size.text());
  for (const Term& size : launch.local) json["local"].push_back(size.text());
  for (const Term& first : launch.offset) json["offset"].push_back(first.text());
  if (launch.when) json["when"] = launch.when->text();
  return json;
}

/// Code in this program takes part in each trial, so the trials of another build must not count.
const std::string& program_fingerprint() {
  static const std::string hash = content_hash(read_bytes("/proc/self/exe", 4096 * mebibyte));
  return hash;
}

KernelArgument as_json(const Argument& argument) {
  return {.json = json_text(argument_json(argument))};
}

}  // namespace

KernelArgument null_buffer() { return as_json({Argument::Kind::null}); }

KernelArgument sub_buffer(const KernelArgument& buffer, const Term& offset,
                          const std::optional<Term>& count) {
  Argument part{.name = buffer.text, .values = {Expression(offset.text())}};
  if (count) part.values.emplace_back(count->text());
  return as_json(part);
}

KernelArgument image_sampler(const Sampler& sampler) {
  return as_json({.kind = Argument::Kind::sampler, .sampler = sampler});
}

KernelArgument struct_bytes(std::span<const std::byte> bytes) {
  return as_json({.kind = Argument::Kind::bytes,
                  .bytes = {reinterpret_cast<const char*>(bytes.data()), bytes.size()}});
}

struct ProblemBuilder::State {
  ProblemText text;
  Json json;
  std::string workload;
  /// Set for a workload that takes the place of buffers and launches.
  std::optional<std::string> description;
  bool uses_device = true;
  std::optional<std::string> fingerprint;
  bool verifies = false;

  void use_functions(const WorkloadType& host) {
    if (!workload.empty() && workload != host.name) {
      throw Error(text.origin + ": it has two sets of functions; give both to host_verify()");
    }
    workload = host.name;
  }

  Json& declare(const char* section, const std::string& name) {
    if (json[section].contains(name)) {
      throw Error(text.origin + ": " + section + ": " + in_quotes(name) + " is declared twice");
    }
    return json[section][name];
  }

  Json& buffer(const KernelArgument& handle) {
    if (!handle.type.empty() || !json["buffers"].contains(handle.text)) {
      throw Error(text.origin + ": " + in_quotes(handle.text) + " is not one of its buffers");
    }
    return json["buffers"][handle.text];
  }
};

ProblemBuilder::ProblemBuilder(const std::string& name, std::string source)
    : state_(std::make_unique<State>()) {
  state_->text.origin = name;
  if (!source.empty()) state_->text.source = std::move(source);
  state_->json["name"] = name;
}

ProblemBuilder::ProblemBuilder(ProblemBuilder&&) noexcept = default;
ProblemBuilder::~ProblemBuilder() = default;

void ProblemBuilder::source_file(const std::filesystem::path& file) {
  state_->text.source.reset();
  state_->json["source"].push_back(file.string());
}

void ProblemBuilder::options(const std::string& compiler_options) {
  state_->json["options"].push_back(compiler_options);
}

Handle<std::int64_t> ProblemBuilder::size(const std::string& name, std::int64_t value) {
  state_->declare("sizes", name) = value;
  return Handle<std::int64_t>(name);
}

void ProblemBuilder::add_parameter(const std::string& name, const Value::List& values,
                                   const std::optional<Term>& when) {
  Json& parameter = state_->declare("parameters", name);
  parameter["values"] = values;
  if (when) parameter["when"] = when->text();
}

Term ProblemBuilder::define(const std::string& name, const Term& value) {
  state_->declare("defines", name) = value.text();
  return {name, value.is_real()};
}

void ProblemBuilder::constraint(const Term& condition) {
  state_->json["constraints"].push_back(condition.text());
}

void ProblemBuilder::default_config(const Config& config) { state_->json["default"] = config; }

void ProblemBuilder::check_sizes(const Scope& sizes) {
  state_->json["check_sizes"].push_back(sizes);
}

void ProblemBuilder::objective(const Term& minimised) {
  state_->json["objective"] = minimised.text();
}

void ProblemBuilder::objectives(const std::vector<Term>& minimised) {
  state_->json["objective"] = Json::array();
  for (const Term& term : minimised) state_->json["objective"].push_back(term.text());
}

void ProblemBuilder::require(const Term& limit) { state_->json["require"].push_back(limit.text()); }

KernelArgument ProblemBuilder::add_buffer(const std::string& name, Scalar scalar, const Term& count,
                                          const char* role) {
  Json& buffer = state_->declare("buffers", name);
  buffer["type"] = std::string(scalar_name(scalar));
  buffer["count"] = count.text();
  if (role != nullptr) {
    buffer[role] = true;
  } else {
    buffer["fill"] = "random";
  }
  return {"", name};
}

void ProblemBuilder::add_data(const KernelArgument& buffer, const char* key,
                              std::span<const std::byte> data) {
  const std::string file = "the " + std::string(key) + " array of " + buffer.text;
  state_->buffer(buffer)[key] = file;
  state_->text.files[file] =
      Bytes::shared_copy({reinterpret_cast<const char*>(data.data()), data.size()});
}

void ProblemBuilder::fill_randomly(const KernelArgument& buffer, const Term& low,
                                   const Term& high) {
  state_->buffer(buffer)["fill"] = std::vector{low.text(), high.text()};
}

void ProblemBuilder::tolerance(const KernelArgument& buffer, const Tolerance& allowed) {
  Json& json = state_->buffer(buffer)["tolerance"];
  json["absolute"] = allowed.absolute;
  json["relative"] = allowed.relative;
}

void ProblemBuilder::launch(const KernelLaunch& launch) {
  state_->json["launches"].push_back(launch_json(launch));
}

void ProblemBuilder::reference(const KernelLaunch& launch) {
  state_->json["reference"].push_back(launch_json(launch));
}

void ProblemBuilder::reference(const WorkloadType& host) { state_->use_functions(host); }

void ProblemBuilder::verify(const WorkloadType& host) {
  state_->use_functions(host);
  state_->verifies = true;
}

void ProblemBuilder::workload(const WorkloadType& type, std::string description, bool uses_device) {
  state_->workload = type.name;
  state_->description = std::move(description);
  state_->uses_device = uses_device;
}

void ProblemBuilder::merge_json(std::string_view keys) {
  const Json patch = at_place(state_->text.origin, [&] { return parse_json(keys); });
  if (!patch.is_object()) throw Error(state_->text.origin + ": merge_json() takes an object");
  state_->json.merge_patch(patch);
}

void ProblemBuilder::fingerprint(std::string text) { state_->fingerprint = std::move(text); }

Problem ProblemBuilder::build() const {
  const State& state = *state_;
  if (!state.workload.empty() && !state.verifies && state.json.contains("reference")) {
    throw Error(state.text.origin + ": it has two references; give launches or a function");
  }
  ProblemText text = state.text;
  text.json = json_text(state.json);
  if (state.description) text.source.reset();
  Problem problem = parse_problem(std::move(text));
  if (state.description) {
    if (state.text.source) problem.source = *state.text.source;
    problem.description = *state.description;
    if (!state.uses_device) problem.traits = host_traits;
  }
  if (!state.workload.empty()) {
    problem.workload = state.workload;
    problem.default_is_reference = false;
    problem.outputs_checked |= state.verifies;
    problem.fingerprints += state.fingerprint ? *state.fingerprint : program_fingerprint();
  }
  return problem;
}

}  // namespace ocltune
