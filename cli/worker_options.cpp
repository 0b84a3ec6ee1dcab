#include "ocltune/cli/worker_options.hpp"

#include <csignal>

#include "ocltune/cli/progress_line.hpp"
#include "ocltune/cli/quantities.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::cli {
namespace {

constexpr std::size_t most_workers = 256;

std::atomic<bool> interrupted = false;

void cancel_on_signals() {
  struct sigaction action {};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // A file-size limit then fails the write, which the store reports and survives.
  std::signal(SIGXFSZ, SIG_IGN);
}

std::optional<double> seconds(const std::optional<std::string>& text, const char* option) {
  if (!text) return std::nullopt;
  return at_place(option, [&] { return parse_seconds(*text); });
}

}  // namespace

void WorkerOptions::declare(Arguments& arguments) {
  arguments.add("--timeout", timeout,
                "The deadline for one run, such as 5s; default: adapts to what has been measured");
  arguments.add("--build-timeout", build_timeout,
                "The deadline for one compile; default: adapts, from 30s");
}

PoolSettings WorkerOptions::pool_settings(const ProblemOptions& problem) const {
  cancel_on_signals();
  return {.device = problem.device,
          .timeouts = {seconds(timeout, "--timeout"), seconds(build_timeout, "--build-timeout")},
          .cancel = &interrupted};
}

void SearchOptions::declare(Arguments& arguments) {
  arguments.add("--budget", budget,
                "Trials (100), counting stored ones, or a time (90s); default: suits the space");
  arguments.choice("--strategy", strategy, strategy_names(), "How to pick what to try");
  arguments.add("--batch", batch, "Trials between refits of the model");
  arguments.add("--workers", workers,
                "Worker processes; default: one a core up to 4 for kernels, 1 for a command");
  arguments.flag("--sanitize", sanitize,
                 "Reject finalists in which Oclgrind finds a race or a stray access");
  worker.declare(arguments);
}

TuneSettings SearchOptions::tune_settings(const ProblemOptions& problem) const {
  if (batch == 0) throw Error("--batch: give at least 1");
  if (workers && (*workers == 0 || *workers > most_workers))
    throw Error("--workers: give 1 to 256");
  TuneSettings settings{.pool = worker.pool_settings(problem),
                        .store = problem.store_path(),
                        .batch = batch,
                        .strategy = strategy,
                        .seed = problem.seed,
                        .sanitize = sanitize,
                        .on_progress = ProgressLine(budget.has_value())};
  settings.pool.workers = workers.value_or(0);
  if (budget) settings.budget = at_place("--budget", [&] { return parse_budget(*budget); });
  return settings;
}

}  // namespace ocltune::cli
