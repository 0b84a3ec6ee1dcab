#include "ocltune/measure/pool/worker_process.hpp"

#include <csignal>
#include <filesystem>
#include <utility>

#include "ocltune/measure/worker/worker.hpp"

namespace ocltune {
namespace {

constexpr double time_to_leave_ms = 2000;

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
  command.emplace_back(is_launched ? relay_flag : worker_flag);
  return command;
}

}  // namespace

WorkerProcess::WorkerProcess(const PoolSettings& settings, std::size_t number)
    : is_relayed_(!settings.launcher.empty()),
      child_({.arguments = worker_command(settings, number), .own_group = true}) {}

void WorkerProcess::start(const std::shared_ptr<const std::string>& setup_frame,
                          const Start& start) {
  if (state_ == State::queued) child_.send(setup_frame);
  child_.send(encode_message(start));
  if (is_relayed_) start_order_ = ++orders_given_;
  state_ = State::starting;
  paused_ = false;
  stage_ms_ = 0;
}

void WorkerProcess::begin(const Request& request) {
  child_.errors().clear();
  child_.send(encode_message(request));
  state_ = State::working;
  notice_ = {};
  has_announced_ = false;
  request_ms_ = 0;
}

void WorkerProcess::go(const Go& go) {
  child_.send(encode_message(go));
  state_ = State::working;
}

void WorkerProcess::answer_call(const Functions& functions) {
  result_ = functions.call(std::exchange(call_, {}));
  child_.send(encode_message(is_relayed_ ? for_another_host(result_) : result_));
  state_ = State::working;
}

void WorkerProcess::pause(bool paused) {
  if (paused == paused_ || state_ == State::queued) return;
  paused_ = paused;
  if (!is_relayed_) return child_.signal(paused ? SIGSTOP : SIGCONT);
  child_.send(encode_message(Pause{paused}));
  ++orders_given_;
}

void WorkerProcess::dismiss() {
  since_dismissal_ = {};
  if (!is_relayed_) return child_.signal(SIGKILL);
  // The relay leaves at the end of its input. Killing srun outright would leave its step behind.
  child_.close_input();
  if (state_ == State::queued) child_.signal(SIGTERM);
}

bool WorkerProcess::has_left() {
  child_.exchange();
  return child_.wait(0) || since_dismissal_.elapsed_ms() > time_to_leave_ms;
}

void WorkerProcess::charge(double spent_ms, WorkerTime& totals) {
  silent_ms_ += spent_ms;
  if (!is_on_the_clock()) return;
  stage_ms_ += spent_ms;
  request_ms_ += spent_ms;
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
  while (std::optional<Message> message = take_message(child_.output())) {
    silent_ms_ = 0;
    const auto* pulse = std::get_if<Pulse>(&*message);
    if (pulse != nullptr) orders_done_ = pulse->orders_done;
    if (orders_done_ < start_order_ || (pulse != nullptr && !pulse->last_words)) continue;
    if (pulse != nullptr || std::holds_alternative<Arrival>(*message)) return message;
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

std::string WorkerProcess::last_words() {
  std::string words = child_.last_words();
  // Some launchers complain on their standard output.
  if (state_ == State::queued && child_.errors().empty()) words += child_.output().substr(0, 2000);
  return words;
}

}  // namespace ocltune
