#include "ocltune/measure/worker/relay.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <thread>

#include "ocltune/base/child.hpp"
#include "ocltune/base/files.hpp"
#include "ocltune/base/stopwatch.hpp"
#include "ocltune/base/version.hpp"
#include "ocltune/device/location.hpp"
#include "ocltune/measure/worker/messages.hpp"
#include "ocltune/measure/worker/worker.hpp"

namespace ocltune {
namespace {

constexpr int heartbeat_interval_ms = 250;
/// A longer wait means that the step was suspended, which spoils the timing in progress.
constexpr double suspended_ms = 3000;
/// A batch system signals a step's processes one by one, perhaps this one last.
constexpr std::chrono::milliseconds signal_spread(100);

std::atomic<bool> must_exit = false;

class Relay {
 public:
  void run() {
    send(Arrival{std::string(version()), host_identity(), node_name()});
    while (!must_exit) {
      std::vector<pollfd> watched = {{STDIN_FILENO, POLLIN, 0}};
      if (worker_) worker_->watch(watched);
      const Stopwatch waited;
      poll(watched.data(), watched.size(), heartbeat_interval_ms);
      if (waited.elapsed_ms() > suspended_ms) throw std::runtime_error("it was suspended");
      if (watched.front().revents != 0) read_coordinator();
      if (worker_) read_worker();
      if (since_heartbeat_.elapsed_ms() >= heartbeat_interval_ms) heartbeat();
    }
  }

 private:
  static void send(const Message& message) {
    if (!must_exit && !write_message(STDOUT_FILENO, message)) must_exit = true;
  }

  void heartbeat(std::optional<std::string> end_report = std::nullopt) {
    send(Heartbeat{orders_done_, std::move(end_report)});
    since_heartbeat_ = {};
  }

  void read_coordinator() {
    std::array<char, 65536> chunk;
    const ssize_t got = read(STDIN_FILENO, chunk.data(), chunk.size());
    if (got == 0 || (got < 0 && errno != EINTR && errno != EAGAIN)) must_exit = true;
    if (got > 0) received_.append(chunk.data(), static_cast<std::size_t>(got));
    while (std::optional<Message> message = take_message(received_)) carry_out(*message);
  }

  void carry_out(Message& message) {
    if (auto* setup = std::get_if<Setup>(&message)) return unpack(std::move(*setup));
    if (std::holds_alternative<Start>(message)) {
      worker_.emplace(
          Child::Settings{.arguments = {"/proc/self/exe", worker_flag}, .own_group = true});
      worker_->send_shared(setup_frame_);
    }
    const auto* pause = std::get_if<Pause>(&message);
    if (worker_ && std::holds_alternative<Request>(message)) worker_->errors().clear();
    if (worker_ && pause != nullptr) worker_->signal(pause->paused ? SIGSTOP : SIGCONT);
    if (worker_ && pause == nullptr) worker_->send(encode_message(message));
    if (pause == nullptr && !std::holds_alternative<Start>(message)) return;
    ++orders_done_;
    heartbeat();
  }

  void unpack(Setup setup) {
    runs_commands_ = setup.problem.traits.starts_programs;
    setup.problem.folder = unpack_files(setup.shipped_files, setup.problem.folder, folder_);
    setup.shipped_files.clear();
    setup_frame_ = std::make_shared<const std::string>(encode_message(std::move(setup)));
  }

  void read_worker() {
    const bool alive = worker_->exchange();
    while (const std::optional<Message> message = take_message(worker_->output())) {
      const auto* reply = std::get_if<Reply>(&*message);
      if (runs_commands_ && reply != nullptr && reply->trial.status != Status::ok) {
        std::this_thread::sleep_for(signal_spread);
      }
      send(for_another_host(*message));
    }
    if (alive) return;
    std::string end_report = worker_->end_report();
    worker_.reset();
    std::this_thread::sleep_for(signal_spread);
    heartbeat(std::move(end_report));
  }

  std::optional<TemporaryFolder> folder_;
  std::optional<Child> worker_;
  std::shared_ptr<const std::string> setup_frame_;
  std::string received_;
  std::size_t orders_done_ = 0;
  Stopwatch since_heartbeat_;
  bool runs_commands_ = false;
};

}  // namespace

void serve_as_relay() {
  // A launcher may pass it on as ignored, which would hide how a worker ended.
  std::signal(SIGCHLD, SIG_DFL);
  for (const int number : {SIGTERM, SIGINT, SIGHUP, SIGPIPE}) {
    std::signal(number, [](int) { must_exit = true; });
  }
  try {
    Relay().run();
  } catch (const std::exception& error) {
    // The launcher carries this to the coordinator.
    std::fprintf(stderr, "%s\n", error.what());
    _exit(1);
  }
  _exit(0);
}

}  // namespace ocltune
