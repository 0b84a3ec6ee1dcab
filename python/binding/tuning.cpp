// Tuning, with the GIL released, and what it leaves.
#include <pybind11/stl.h>

#include <algorithm>
#include <atomic>

#include "binding.hpp"
#include "ocltune/analysis/report/report.hpp"
#include "ocltune/base/files.hpp"
#include "ocltune/cli/output_guard.hpp"
#include "ocltune/cli/quantities.hpp"
#include "ocltune/device/devices.hpp"
#include "ocltune/kernels/built_in.hpp"
#include "ocltune/measure/pool/worker_pool.hpp"
#include "ocltune/measure/worker/worker.hpp"
#include "ocltune/problem/goal.hpp"
#include "ocltune/runtime/pick.hpp"
#include "ocltune/search/front/pareto.hpp"
#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/store/deploy/transfer.hpp"
#include "ocltune/tuner/results/result_json.hpp"

namespace ocltune::python {
namespace {

struct Cancellation {
  std::atomic<bool> is_set = false;
};

/// The package keeps a callback's exception for its caller, so here it only ends the tuning.
template <typename Action>
auto in_python(const Action& action) {
  const py::gil_scoped_acquire locked;
  try {
    return action();
  } catch (const py::error_already_set&) {
    throw Cancelled();
  }
}

Problem with_functions(Problem problem, const py::function& function) {
  problem.functions.call = [&function](const FunctionCall& call) {
    return in_python([&] {
      const py::tuple result =
          function(call.function, from_scope(call.config), from_scope(call.values), call.arrays);
      return FunctionResult{to_scope(result[0]), result[1].cast<NamedBytes>()};
    });
  };
  return problem;
}

template <typename Field>
void read_option(const py::dict& options, const char* name, Field& field) {
  if (options.contains(name) && !options[name].is_none()) field = options[name].cast<Field>();
}

TuneSettings read_settings(const py::dict& options, const Cancellation& cancellation) {
  TuneSettings settings;
  PoolSettings& pool = settings.pool;
  pool.cancel = &cancellation.is_set;
  read_option(options, "device", pool.device);
  read_option(options, "workers", pool.workers);
  read_option(options, "timeout", pool.timeouts.run_seconds);
  read_option(options, "build_timeout", pool.timeouts.build_seconds);
  read_option(options, "launcher", pool.launcher);
  read_option(options, "worker_program", pool.worker_program);
  std::string store = settings.store;
  read_option(options, "store", store);
  settings.store = store;
  std::optional<std::string> budget;
  read_option(options, "budget", budget);
  if (budget) settings.budget = at_place("budget", [&] { return cli::parse_budget(*budget); });
  read_option(options, "seconds", settings.budget.seconds);
  read_option(options, "strategy", settings.strategy);
  read_option(options, "batch", settings.batch);
  read_option(options, "seed", settings.seed);
  read_option(options, "retry_failed", settings.retry_failed);
  read_option(options, "sanitize", settings.sanitize);
  read_option(options, "portable", settings.portable);
  read_option(options, "keep", settings.most_configs);
  return settings;
}

std::string progress_json(const Progress& progress) {
  JsonOutput json;
  json.set("device", progress.device.name).set("finals", progress.phase == Progress::Phase::finals);
  json.set("done", progress.trials.size()).set("planned", progress.planned);
  json.set("best_ms", progress.best != nullptr ? progress.best->time_ms : std::nullopt);
  json.set("latest", progress.latest != nullptr ? trial_json(*progress.latest) : nullptr);
  return json.set("elapsed_ms", progress.elapsed_ms).text();
}

/// A finished tuning on one kind of device.
struct Outcome {
  Problem problem;
  std::filesystem::path store_file;
  TuneResult result;

  std::string json() const { return tune_json(problem, result).set("cause", result.cause).text(); }

  std::string report() const {
    Store store(store_file);
    return report::page_of(report::report_of(problem, result.device, store));
  }

  void export_bests(const std::string& file, const std::string& pick) const {
    Store store(store_file);
    std::vector<BestEntry> bests = bests_and_trade_offs(problem, stored_bests(problem, store));
    const std::string goal = result.best ? result.best->objective : goal_text(problem);
    std::erase_if(bests,
                  [&](const BestEntry& best) { return !is_same_goal(best.objective, goal); });
    if (bests.empty()) throw Error("there is no winner to export");
    cli::refuse_to_replace_other_kinds(file, cli::bests_output);
    ocltune::export_bests(store, bests, {.file = file, .problem = &problem, .pick = pick});
  }
};

std::vector<Outcome> run_tuning(Problem problem, const py::dict& options,
                                const Cancellation& cancellation, const py::function& call,
                                const py::function& on_progress, const py::function& on_notice) {
  TuneSettings settings = read_settings(options, cancellation);
  std::vector<std::pair<py::dict, double>> shapes;
  read_option(options, "shapes", shapes);
  if (!shapes.empty()) problem.shapes.clear();
  for (const auto& [sizes, weight] : shapes) problem.shapes.push_back({to_scope(sizes), weight});
  std::optional<std::string> input;
  read_option(options, "input", input);
  settings.problem_at = built_in_at(problem, input);
  settings.on_progress = [&](const Progress& progress) {
    in_python([&] { on_progress(progress_json(progress)); });
  };
  settings.pool.on_notice = [&](const std::string& text) { in_python([&] { on_notice(text); }); };
  const py::gil_scoped_release unlocked;
  const TuneResult result = tune(with_functions(problem, call), settings);
  std::vector<Outcome> outcomes = {{problem, settings.store, result}};
  for (const TuneResult& other : result.other_kinds) {
    outcomes.push_back({problem, settings.store, other});
  }
  // The outcomes outlive `call`, and an objective that is a function is no longer of use.
  const auto is_function = [&](const Expression& objective) {
    return problem.functions.names.contains(objective.text());
  };
  if (std::ranges::any_of(objectives_of(problem), is_function)) {
    for (Outcome& outcome : outcomes) set_objectives(outcome.problem, {Expression("time_ms")});
  }
  return outcomes;
}

/// Builds the problem's only configuration, and runs it once.
std::string run_once(const Problem& problem, const py::dict& options,
                     const Cancellation& cancellation, const py::function& call) {
  PoolSettings settings = read_settings(options, cancellation).pool;
  settings.workers = 1;
  const py::gil_scoped_release unlocked;
  const Problem callable = with_functions(problem, call);
  WorkerPool pool(callable, settings);
  return trial_json(pool.ask({.task = Request::Task::verify, .configs = {Config()}}).trial).text();
}

/// Stores trials as this device's own, so that a tuning does not measure them again.
void add_trials(const Problem& problem, const py::dict& options, const py::list& rows) {
  const TuneSettings settings = read_settings(options, {});
  const Study study = study_of(problem, describe_for(problem, select_device(settings.pool.device)));
  Store store(settings.store);
  store.transaction([&] {
    for (const py::handle row : rows) {
      const auto [config, time_ms, metrics] =
          row.cast<std::tuple<py::dict, std::optional<double>, py::dict>>();
      store.record(study, {.config = Config(to_scope(config)),
                           .status = time_ms ? Status::ok : Status::launch_error,
                           .time_ms = time_ms,
                           .metrics = to_scope(metrics),
                           .verified = time_ms.has_value()});
    }
  });
}

}  // namespace

void bind_tuning(py::module_& module) {
  const py::call_guard<py::gil_scoped_release> unlocked;
  py::class_<Cancellation>(module, "Cancellation")
      .def(py::init())
      .def("set", [](Cancellation& cancellation) { cancellation.is_set = true; });
  py::class_<Outcome>(module, "Outcome")
      .def("json", &Outcome::json)
      .def("report", &Outcome::report, unlocked)
      .def("export_bests", &Outcome::export_bests);
  module.def("write_file",
             [](const std::string& file, const std::string& text) { write_file(file, {text}); });
  module.def("write_model", [](const std::string& file, const std::string& content) {
    cli::refuse_to_replace_other_kinds(file, cli::model_output);
    write_file(file, {content});
  });
  module.def("tune", &run_tuning);
  module.def("pareto_front", &pareto_front);
  module.def("run_once", &run_once);
  module.def("add_trials", &add_trials);
}

}  // namespace ocltune::python
