#include "ocltune/measure/pool/worker_process.hpp"

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <utility>

#include "ocltune/base/text.hpp"
#include "ocltune/measure/worker/worker.hpp"

namespace ocltune {
namespace {

constexpr double time_to_exit_ms = 2000;

/// ssh joins its arguments into one line, which a shell on the other host splits again.
bool passes_through_shell(const std::vector<std::string>& launcher) {
  return std::ranges::any_of(launcher, [](const std::filesystem::path& word) {
    return word.filename() == "ssh" || word.filename() == "autossh" || word.filename() == "rsh";
  });
}

std::vector<std::string> worker_command(const PoolSettings& settings, std::size_t number) {
  const bool is_launched = !settings.launcher.empty();
  std::vector<std::string> command = is_launched ? settings.launcher : settings.wrapper;
  for (std::string& argument : command) {
    for (std::size_t at = 0; is_launched && (at = argument.find("%w")) != std::string::npos;) {
      argument.replace(at, 2, std::to_string(number));
    }
  }
  // The link itself still works after a rebuild has replaced the program's file.
  const std::string self = "/proc/self/exe";
  if (!settings.worker_program.empty()) {
    command.push_back(settings.worker_program);
  } else {
    command.push_back(command.empty() ? self : std::filesystem::read_symlink(self).string());
  }
  if (passes_through_shell(settings.launcher)) {
    // Only that shell knows the home folder there.
    const std::size_t home = command.back().starts_with("~/") ? 2 : 0;
    command.back() = command.back().substr(0, home) + shell_quoted(command.back().substr(home));
  }
  command.emplace_back(is_launched ? relay_flag : worker_flag);
  return command;
}

}  // namespace

WorkerProcess::WorkerProcess(System& system, const PoolSettings& settings, std::size_t number)
    : is_relayed_(!settings.launcher.empty()),
      clock_(system),
      child_(system.start(worker_command(settings, number))) {}

void WorkerProcess::start(const std::shared_ptr<const std::string>& setup_frame,
                          const Start& start) {
  if (state_ == State::queued) child_->send_shared(setup_frame);
  child_->send(encode_message(start));
  if (is_relayed_) start_order_ = ++orders_given_;
  state_ = State::starting;
  paused_ = false;
  references_sent_ = 0;
  stage_ms_ = 0;
}

void WorkerProcess::begin(const Request& request) {
  child_->errors().clear();
  child_->send(encode_message(request));
  state_ = State::working;
  notice_ = {};
  granted_key_.clear();
  has_announced_ = false;
  request_ms_ = longest_run_ms_ = 0;
}

void WorkerProcess::go(const Go& go, const std::vector<ReferenceResults>& references) {
  for (; references_sent_ < references.size(); ++references_sent_) {
    const Message results = references[references_sent_];
    child_->send(encode_message(is_relayed_ ? for_another_host(results) : results));
  }
  child_->send(encode_message(go));
  granted_key_ = notice_.reference_key;
  state_ = State::working;
}

void WorkerProcess::answer_call(const Functions& functions) {
  result_ = functions.call(std::exchange(call_, {}));
  child_->send(encode_message(is_relayed_ ? for_another_host(result_) : result_));
  state_ = State::working;
}

void WorkerProcess::pause(bool paused) {
  if (paused == paused_ || state_ == State::queued) return;
  paused_ = paused;
  if (!is_relayed_) return child_->signal(paused ? SIGSTOP : SIGCONT);
  child_->send(encode_message(Pause{paused}));
  ++orders_given_;
}

void WorkerProcess::dismiss() {
  dismissed_at_ms_ = clock_.now_ms();
  if (!is_relayed_) return child_->signal(SIGKILL);
  // The relay exits at the end of its input. Killing srun outright would leave its step behind.
  child_->close_input();
  if (state_ == State::queued) child_->signal(SIGTERM);
}

bool WorkerProcess::has_exited() {
  child_->exchange();
  return child_->wait(0) || clock_.now_ms() - dismissed_at_ms_ > time_to_exit_ms;
}

void WorkerProcess::charge(double spent_ms, WorkerTime& totals) {
  silent_ms_ += spent_ms;
  if (!is_on_the_clock()) return;
  stage_ms_ += spent_ms;
  request_ms_ += spent_ms;
  if (notice_.stage == Stage::run) longest_run_ms_ = std::max(longest_run_ms_, stage_ms_);
  if (state_ == State::starting) {
    totals.start_ms += spent_ms;
  } else if (notice_.stage == Stage::build) {
    totals.build_ms += spent_ms;
  } else if (notice_.in_reference) {
    totals.reference_ms += spent_ms;
  } else {
    (notice_.stage == Stage::run ? totals.run_ms : totals.check_ms) += spent_ms;
  }
}

std::optional<Message> WorkerProcess::take() {
  while (std::optional<Message> message = take_message(child_->output())) {
    silent_ms_ = 0;
    const auto* heartbeat = std::get_if<Heartbeat>(&*message);
    if (heartbeat != nullptr) orders_done_ = heartbeat->orders_done;
    if (orders_done_ < start_order_ || (heartbeat != nullptr && !heartbeat->end_report)) continue;
    if (heartbeat != nullptr || std::holds_alternative<Arrival>(*message) ||
        std::holds_alternative<ReferenceResults>(*message)) {
      return message;
    }
    if (auto* call = std::get_if<FunctionCall>(&*message)) {
      call_ = std::move(*call);
      state_ = State::calling;
      continue;
    }
    if (const auto* notice = std::get_if<StageNotice>(&*message)) {
      notice_ = *notice;
      has_announced_ = true;
      state_ = notice->waits ? State::waiting : State::working;
    } else {
      state_ = State::idle;
    }
    stage_ms_ = 0;
    return message;
  }
  return std::nullopt;
}

std::string WorkerProcess::end_report() {
  std::string words = child_->end_report();
  // Some launchers complain on their standard output.
  if (state_ == State::queued && child_->errors().empty())
    words += child_->output().substr(0, 2000);
  return words;
}

}  // namespace ocltune
