#include "ocltune/measure/worker/coordinator_link.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <thread>
#include <utility>

namespace ocltune {
namespace {

/// Each announcement restarts the deadline, but costs a round trip.
constexpr double repeat_announcement_ms = 50;

[[noreturn]] void exit_worker() {
  // The group holds whatever this worker started: a linker, a user's command.
  if (getpgrp() == getpid()) kill(0, SIGKILL);
  _exit(0);
}

void exit_on_hang_up(int input) {
  pollfd watched{input, POLLRDHUP, 0};
  while (poll(&watched, 1, -1) <= 0) {
  }
  exit_worker();
}

}  // namespace

CoordinatorLink::CoordinatorLink()
    : input_(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3)),
      output_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3)) {
  dup2(STDERR_FILENO, STDOUT_FILENO);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  // A worker that is paused when its coordinator is killed must wake up to notice.
  prctl(PR_SET_PDEATHSIG, SIGCONT);
  // Without a handler, Linux drops a SIGCONT that arrives during a fork, and the child stays
  // paused.
  struct sigaction resumed {};
  resumed.sa_handler = [](int) {};
  resumed.sa_flags = SA_RESTART;
  sigaction(SIGCONT, &resumed, nullptr);
  std::thread(exit_on_hang_up, input_).detach();
}

void CoordinatorLink::send(const Message& message) {
  if (!write_message(output_, message)) exit_worker();
}

Message CoordinatorLink::receive() {
  std::array<char, 65536> chunk;
  while (true) {
    while (std::optional<Message> message = take_message(received_)) {
      auto* results = std::get_if<ReferenceResults>(&*message);
      if (results == nullptr) return std::move(*message);
      references_.receive(std::move(*results));
    }
    const ssize_t got = read(input_, chunk.data(), chunk.size());
    if (got == 0 || (got < 0 && errno != EINTR)) exit_worker();
    if (got > 0) received_.append(chunk.data(), static_cast<std::size_t>(got));
  }
}

void CoordinatorLink::begin_request(const Request& request) {
  notice_ = {.waits = device_type_ != "host"};
  best_score_ = request.best_score;
  announced_ = false;
}

void CoordinatorLink::enter(Stage stage) {
  if (announced_ && stage == notice_.stage && since_go_.elapsed_ms() < repeat_announcement_ms) {
    return;
  }
  if (notice_.stage == Stage::run) exclusive_ms_ += since_counted_.elapsed_ms();
  notice_.stage = stage;
  if (device_type_ == "cpu") {
    notice_.exclusive = stage == Stage::run && !notice_.in_reference;
  } else {
    notice_.exclusive = stage != Stage::build && device_type_ != "host";
  }
  send(notice_);
  if (notice_.waits) best_score_ = std::get<Go>(receive()).best_score;
  announced_ = true;
  since_go_ = since_counted_ = {};
}

void CoordinatorLink::set_subject(std::size_t subject) {
  announced_ = announced_ && subject == notice_.subject;
  notice_.subject = subject;
}

void CoordinatorLink::set_in_reference(bool in_reference) {
  announced_ = false;
  notice_.in_reference = in_reference;
}

void CoordinatorLink::set_in_batch(bool in_batch) {
  announced_ = announced_ && in_batch == notice_.in_batch;
  notice_.in_batch = in_batch;
}

void CoordinatorLink::set_check_sizes(const Scope& sizes) {
  announced_ = false;
  notice_.check_sizes = sizes;
}

void CoordinatorLink::set_reference_key(const std::string& key) {
  announced_ = false;
  notice_.reference_key = key;
}

double CoordinatorLink::take_exclusive_ms() {
  if (notice_.stage == Stage::run) exclusive_ms_ += since_counted_.elapsed_ms();
  since_counted_ = {};
  return std::exchange(exclusive_ms_, 0);
}

}  // namespace ocltune
