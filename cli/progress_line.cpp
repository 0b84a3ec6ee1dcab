#include "ocltune/cli/progress_line.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "ocltune/cli/number_text.hpp"

namespace ocltune::cli {
namespace {

bool on_terminal() { return isatty(STDERR_FILENO) == 1; }

}  // namespace

void clear_progress_line() {
  if (on_terminal()) fmt::print(stderr, "\r\033[K");
}

void ProgressLine::announce(const Progress& progress) {
  const std::size_t reused = reused_[progress.device.identity()] = progress.trials.size();
  const Budget& budget = progress.budget;
  const std::string amount =
      budget.seconds    ? duration_text(*budget.seconds * 1000)
      : budget.patience ? fmt::format("until {} trials in a row gain under 1 %", *budget.patience)
      : budget.trials   ? fmt::format("{} trials", *budget.trials)
                        : "every configuration";
  clear_progress_line();
  fmt::print(stderr, "Tuning on {}. Budget: {}{}{}.\n", progress.device.name, amount,
             budget_was_given_ ? "" : " (change it with --budget)",
             reused > 0 ? fmt::format("; {} trials are in the store", reused) : "");
}

void ProgressLine::operator()(const Progress& progress) {
  if (progress.phase == Progress::Phase::starting) return announce(progress);
  const std::size_t done = progress.trials.size();
  const std::size_t reused = reused_[progress.device.identity()];
  std::string line = progress.planned
                         ? fmt::format("{}/{} trials", done, std::max(done, *progress.planned))
                         : fmt::format("{} trial{}", done, done == 1 ? "" : "s");
  if (progress.best != nullptr) line += ", best " + time_text(*progress.best->time_ms);
  if (progress.phase == Progress::Phase::finals) {
    line += ", checking and timing the finalists";
  } else if (progress.budget.seconds) {
    line += ", " +
            duration_text(std::max(0.0, *progress.budget.seconds * 1000 - progress.elapsed_ms)) +
            " left";
  } else if (progress.planned && *progress.planned > done && done > reused) {
    const double pace_ms = progress.elapsed_ms / static_cast<double>(done - reused);
    line += ", about " + duration_text(pace_ms * static_cast<double>(*progress.planned - done)) +
            " left";
  }
  if (reused_.size() > 1) line = fmt::format("{:.30}: {}", progress.device.name, line);
  const bool is_news =
      progress.latest == nullptr ||
      (progress.best != nullptr && progress.best->config == progress.latest->config);
  if (!on_terminal() && !is_news && progress.elapsed_ms - shown_at_ms_ < 10'000) return;
  shown_at_ms_ = progress.elapsed_ms;
  clear_progress_line();
  // The cursor returns to the start, so that an error message overwrites the line.
  fmt::print(stderr, "{}{}", line, on_terminal() ? "\r" : "\n");
}

}  // namespace ocltune::cli
