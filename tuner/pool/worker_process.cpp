#include "ocltune/tuner/pool/worker_process.hpp"

#include <csignal>
#include <filesystem>

#include "ocltune/tuner/worker/worker.hpp"

namespace ocltune {
namespace {

std::vector<std::string> worker_command(std::vector<std::string> command) {
  // The link itself still works after a rebuild has replaced the program's file.
  const std::string self = "/proc/self/exe";
  command.push_back(command.empty() ? self : std::filesystem::read_symlink(self).string());
  command.emplace_back(worker_flag);
  return command;
}

}  // namespace

WorkerProcess::WorkerProcess(const std::vector<std::string>& wrapper,
                             const std::string& setup_frame)
    : child_({.arguments = worker_command(wrapper), .own_group = true}) {
  child_.send(setup_frame);
}

void WorkerProcess::begin(const Request& request) {
  child_.errors().clear();
  child_.send(encode_message(request));
  state_ = State::working;
  notice_ = {};
  request_ms_ = 0;
}

void WorkerProcess::go(const Go& go) {
  child_.send(encode_message(go));
  state_ = State::working;
}

void WorkerProcess::pause(bool paused) {
  if (paused != paused_) child_.signal(paused ? SIGSTOP : SIGCONT);
  paused_ = paused;
}

void WorkerProcess::kill() const { child_.signal(SIGKILL); }

void WorkerProcess::charge(double spent_ms, WorkerTime& totals) {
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
  std::optional<Message> message = take_message(child_.output());
  if (!message) return message;
  const auto* notice = std::get_if<StageNotice>(&*message);
  if (notice != nullptr) notice_ = *notice;
  state_ = notice != nullptr ? State::waiting : State::idle;
  stage_ms_ = 0;
  return message;
}

std::string WorkerProcess::last_words() {
  return describe_exit(child_.wait(1000).value_or(SIGKILL)) + "\n" + child_.errors();
}

}  // namespace ocltune
