#include "ocltune/tuner/tuning/inspect.hpp"

#include <algorithm>
#include <filesystem>

#include "ocltune/measure/pool/worker_pool.hpp"
#include "ocltune/problem/kernel_description.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/tuner/tuning/pool_runner.hpp"
#include "ocltune/tuner/tuning/verdict.hpp"

namespace ocltune {
namespace {

Config changed(Config config, const Config& changes, const Space& space) {
  for (const auto& [name, value] : changes) {
    const auto parameter = std::ranges::find(space.parameters(), name, &Parameter::name);
    if (parameter == space.parameters().end()) {
      throw unknown_name("parameter", name, names_of(config));
    }
    // A default need not be listed.
    if (value == config.at(name)) continue;
    const std::vector<Value>& values = parameter->values;
    const auto listed = std::ranges::find(values, value.text(), &Value::text);
    if (listed == values.end() && (value.is_word() || values.front().is_word())) {
      std::vector<std::string> texts(values.size());
      std::ranges::transform(values, texts.begin(), &Value::text);
      throw unknown_name("value of " + name, value.text(), texts);
    }
    config[name] = listed == values.end() ? value : *listed;
  }
  const std::optional<Point> point = space.point(config);
  return point ? space.config(space.canonical(*point)) : config;
}

/// An `expect` that a wrong result has replaced would pass that result ever after.
void refuse_to_replace_inputs(const Problem& problem, const std::filesystem::path& folder) {
  if (!problem.derives_sizes) return;
  const KernelDescription description =
      parse_kernel_description(problem.description, problem.plan.launches);
  std::vector<std::string> read = problem.folder_files;
  for (const auto& [name, bytes] : problem.files) read.push_back(name);
  const auto add_arguments = [&](const std::vector<std::string>& command) {
    read.insert(read.end(), command.begin(), command.end());
  };
  add_arguments(description.reference_command);
  add_arguments(description.verify_command);
  for (const BufferSpec& buffer : description.buffers) add_arguments(buffer.fill.command);
  for (const BufferSpec& buffer : description.buffers) {
    const std::filesystem::path saved = folder / (buffer.name + ".npy");
    for (const std::string& file : read) {
      std::error_code missing;
      if (buffer.output && std::filesystem::equivalent(
                               saved, problem.folder / std::filesystem::path(file), missing)) {
        throw Error("saving '" + buffer.name + "' as " + saved.string() + " would replace " + file +
                    ", which the problem reads; name another folder");
      }
    }
  }
}

}  // namespace

Inspection inspect(const Problem& problem, const Config& changes, const PoolSettings& settings,
                   const std::string& output_folder) {
  PoolSettings one_worker = settings;
  one_worker.workers = 1;
  WorkerPool pool(problem, one_worker);
  const Plan& plan = problem.plan;
  const Space space = open_space(problem, pool.device());
  const Scope constants = constants_of(plan.sizes, pool.device());
  Request request{.task = Request::Task::inspect,
                  .default_config = default_config(plan, space, constants),
                  .time_limit_ms = 200,
                  .fewest_rounds = 3};
  const Config config =
      at_place("--config", [&] { return changed(request.default_config, changes, space); });
  if (const auto broken = broken_constraint(plan.space, constants, config)) {
    throw Error("--config: " + to_text(config) + " breaks the constraint '" + *broken + "'");
  }
  request.configs = {config};
  if (!output_folder.empty()) {
    std::error_code error;
    std::filesystem::create_directories(output_folder, error);
    if (error) throw Error("cannot create the folder " + output_folder + ": " + error.message());
    refuse_to_replace_inputs(problem, output_folder);
    request.output_folder = std::filesystem::absolute(output_folder);
  }

  Reply reply = pool.ask(request);
  // As in a search, an unstated default that fails passes the reference's part on.
  const auto in_order = make_strategy("exhaustive", space, {});
  in_order->ask(1);
  for (int tried = 0; tried < 16 && reply.in_reference && reply.error.empty() &&
                      !plan.stated_default && request.default_config != config;
       ++tried) {
    const std::vector<Point> next = in_order->ask(1);
    if (next.empty()) break;
    request.default_config = space.config(next.front());
    reply = pool.ask(request);
  }
  // The default's own failure is what the user came to see.
  if (reply.mismatch || !reply.error.empty() ||
      (reply.in_reference && config != request.default_config)) {
    refuse_faulty_problem(problem, reply.mismatch ? config : request.default_config, reply);
  }

  Inspection inspection{
      reply.trial,
      problem.traits.has_build_options
          ? build_options(plan, full_scope(plan.space, constants, config))
          : "",
      reply.trial.status == Status::compile_error ? reply.trial.detail : reply.build_log};
  inspection.device = pool.device();
  if (reply.rounds.empty() || reply.rounds.front().empty()) return inspection;
  const Measurement typical = median_run(reply.rounds.front());
  inspection.launches = typical.launches;
  inspection.time_ms = typical.time_ms;
  inspection.trial.metrics = typical.metrics;
  if (reply.trial.status == Status::ok) inspection.trial.time_ms = typical.time_ms;
  return inspection;
}

}  // namespace ocltune
