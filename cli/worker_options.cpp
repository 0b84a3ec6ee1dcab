#include "ocltune/cli/worker_options.hpp"

#include <fmt/format.h>
#include <unistd.h>
#include <wordexp.h>

#include <csignal>
#include <ctime>

#include "ocltune/cli/progress_line.hpp"
#include "ocltune/cli/quantities.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::cli {
namespace {

constexpr std::size_t most_workers = 256;

std::atomic<bool> interrupted = false;

/// `timeout` sends its signal twice in a row, so only a later one means "at once".
void on_signal(int number) {
  static std::atomic<std::time_t> first_second = 0;
  const std::time_t now = std::time(nullptr);
  if (!interrupted.exchange(true)) first_second = now;
  if (now > first_second + 1) _exit(128 + number);
}

void cancel_on_signals() {
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // A file-size limit then fails the write, which the store reports and survives.
  std::signal(SIGXFSZ, SIG_IGN);
}

std::optional<double> seconds(const std::optional<std::string>& text, const char* option) {
  if (!text) return std::nullopt;
  return at_place(option, [&] { return parse_seconds(*text); });
}

std::vector<std::string> shell_words(const std::string& text) {
  wordexp_t expanded{};
  std::vector<std::string> words;
  if (wordexp(text.c_str(), &expanded, WRDE_NOCMD | WRDE_UNDEF) == 0) {
    words.assign(expanded.we_wordv, expanded.we_wordv + expanded.we_wordc);
    wordfree(&expanded);
  }
  return words;
}

void print_notice(const std::string& sentence) {
  clear_progress_line();
  fmt::print(stderr, "{}\n", sentence);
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
          .cancel = &interrupted,
          .on_notice = print_notice};
}

void SearchOptions::declare(Arguments& arguments) {
  arguments.add("--budget", budget,
                "Trials (100), counting stored ones, or a time (90s); default: until gains stop");
  arguments.choice("--strategy", strategy, strategy_names(), "How to pick what to try");
  arguments.add("--batch", batch,
                "Trials between refits of the model; default: 1 at first, then more");
  arguments.add("--workers", workers,
                "Worker processes; default: one a core up to 4 for kernels, 1 for a command");
  arguments.flag("--sanitize,!--no-sanitize", sanitize,
                 "Oclgrind checks the winner for races and stray or uninitialised accesses");
  arguments.flag("--retry-failed", retry_failed, "Measure again the stored trials that failed");
  worker.declare(arguments);
}

TuneSettings SearchOptions::tune_settings(const ProblemOptions& problem) const {
  if (batch == 0U) throw Error("--batch: give at least 1");
  if (workers && (*workers == 0 || *workers > most_workers)) {
    throw Error("--workers: give 1 to 256");
  }
  TuneSettings settings{.pool = worker.pool_settings(problem),
                        .store = problem.store_path(),
                        .batch = batch.value_or(0),
                        .strategy = strategy,
                        .seed = problem.seed,
                        .retry_failed = retry_failed,
                        .sanitize = sanitize,
                        .on_progress = ProgressLine(budget.has_value())};
  settings.pool.workers = workers.value_or(0);
  if (budget) settings.budget = at_place("--budget", [&] { return parse_budget(*budget); });
  return settings;
}

void LaunchOptions::declare(Arguments& arguments) {
  arguments.add("--launcher", launcher,
                "Starts each worker, such as 'srun --unbuffered -N1 -n1 --gpus=1' or 'ssh node%w'");
  arguments.add("--worker-program", worker_program,
                "Where ocltune is for the launcher; default: the same path as here");
}

void LaunchOptions::apply(PoolSettings& settings) const {
  if (worker_program && !launcher) throw Error("--worker-program needs --launcher");
  if (!launcher) return;
  settings.worker_program = worker_program.value_or("");
  settings.launcher = shell_words(*launcher);
  if (settings.launcher.empty()) {
    throw Error("--launcher: " + in_quotes(*launcher) +
                " is not one program with its arguments; check its quotes and variables, quote any "
                "of |&;<>(){}, or put it in a script");
  }
}

}  // namespace ocltune::cli
