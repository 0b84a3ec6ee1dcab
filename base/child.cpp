#include "ocltune/base/child.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <thread>

#include "ocltune/base/stopwatch.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

constexpr std::size_t kept_error_bytes = 4096;
constexpr std::size_t kept_output_bytes = 1 << 20;
/// It stays where waitpid() has no status to give, and reads as neither an exit nor a signal.
constexpr int lost_status = -1;

void close_stream(int& stream) {
  if (stream >= 0) close(stream);
  stream = -1;
}

void keep_end(std::string& text, std::size_t bytes) {
  if (text.size() > 2 * bytes) text.erase(0, text.size() - bytes);
}

/// Bounded, so that a program that prints without end cannot hold its reader.
void read_ready(int& stream, std::string& text) {
  std::array<char, 65536> chunk;
  for (int reads = 0; reads < 16 && stream >= 0; ++reads) {
    const ssize_t got = read(stream, chunk.data(), chunk.size());
    if (got < 0 && (errno == EAGAIN || errno == EINTR)) return;
    if (got <= 0) return close_stream(stream);
    text.append(chunk.data(), static_cast<std::size_t>(got));
  }
}

int spawn(const Child::Settings& settings, const std::array<int, 3>& streams, pid_t& pid) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number) {
    posix_spawn_file_actions_adddup2(&actions, streams[number], number);
  }
  // `bash -c` takes a socket for a remote login, and would read ~/.bashrc at every run.
  if (!settings.has_input) {
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  }
  if (!settings.folder.empty()) {
    posix_spawn_file_actions_addchdir_np(&actions, settings.folder.c_str());
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  // A program that inherits SIGCHLD as ignored cannot learn how its own children end.
  sigset_t restored;
  sigemptyset(&restored);
  sigaddset(&restored, SIGCHLD);
  posix_spawnattr_setsigdefault(&attributes, &restored);
  posix_spawnattr_setflags(
      &attributes, POSIX_SPAWN_SETSIGDEF | (settings.own_group ? POSIX_SPAWN_SETPGROUP : 0));
  std::vector<char*> arguments;
  for (const std::string& argument : settings.arguments) {
    arguments.push_back(const_cast<char*>(argument.c_str()));
  }
  arguments.push_back(nullptr);
  const int code =
      posix_spawnp(&pid, arguments.front(), &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return code;
}

/// "No such file" is also what a script gets whose first line ends in a carriage return.
std::string script_advice(const Child::Settings& settings, int code) {
  const std::filesystem::path program = settings.arguments.front();
  std::error_code missing;
  if (!std::filesystem::is_regular_file(settings.folder / program, missing)) return "";
  if (!program.has_parent_path()) return code == ENOENT ? "; write ./ before it" : "";
  if (code == EACCES) return "; make it executable with chmod +x";
  if (code != ENOENT && code != ENOEXEC) return "";
  return "; a script needs a first line such as #!/bin/sh, and Unix line endings";
}

}  // namespace

Child::Child(const Settings& settings) : own_group_(settings.own_group) {
  std::array<int, 3> theirs{-1, -1, -1};
  int code = 0;
  for (int number = 0; number < 3 && code == 0; ++number) {
    // Input is a socket, as only that can be written to a dead reader without SIGPIPE.
    std::array<int, 2> ends{-1, -1};
    const int made = number == STDIN_FILENO
                         ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data())
                         : pipe2(ends.data(), O_CLOEXEC);
    streams_[number] = ends[0];
    theirs[number] = ends[1];
    if (made != 0 || fcntl(ends[0], F_SETFL, O_NONBLOCK) != 0) code = errno;
  }
  if (code == 0) code = spawn(settings, theirs, pid_);
  for (int& stream : theirs) close_stream(stream);
  if (code == 0) return;
  for (int& stream : streams_) close_stream(stream);
  throw Error("cannot start '" + settings.arguments.front() + "': " + std::strerror(code) +
              script_advice(settings, code));
}

Child::~Child() {
  if (own_group_ || !wait_status_) signal(SIGKILL);
  for (int& stream : streams_) close_stream(stream);
  // A process stuck in a driver cannot be killed, and must not hold us.
  wait(2000);
}

void Child::send_shared(std::shared_ptr<const std::string> bytes) {
  unsent_.push_back(std::move(bytes));
  // Reading here too could take an answer that the next poll() would then wait for.
  write_ready();
}

void Child::close_input() { close_stream(streams_[STDIN_FILENO]); }

void Child::watch(std::vector<pollfd>& watched) const {
  if (!unsent_.empty()) watched.push_back({streams_[STDIN_FILENO], POLLOUT, 0});
  watched.push_back({streams_[STDOUT_FILENO], POLLIN, 0});
  watched.push_back({streams_[STDERR_FILENO], POLLIN, 0});
}

void Child::write_ready() {
  for (; !unsent_.empty(); unsent_.pop_front(), sent_ = 0) {
    const std::string& bytes = *unsent_.front();
    const ssize_t sent =
        ::send(streams_[STDIN_FILENO], &bytes[sent_], bytes.size() - sent_, MSG_NOSIGNAL);
    if (sent > 0) sent_ += static_cast<std::size_t>(sent);
    const bool is_broken = sent < 0 && errno != EAGAIN && errno != EINTR;
    if (sent_ < bytes.size() && !is_broken) return;
  }
}

bool Child::exchange() {
  write_ready();
  read_ready(streams_[STDOUT_FILENO], output());
  read_ready(streams_[STDERR_FILENO], errors());
  keep_end(errors(), kept_error_bytes);
  return streams_[STDOUT_FILENO] >= 0;
}

void Child::signal(int number) { kill(own_group_ ? -pid_ : pid_, number); }

std::optional<int> Child::wait(double timeout_ms) {
  const Stopwatch waited;
  while (!wait_status_) {
    int status = lost_status;
    if (waitpid(pid_, &status, WNOHANG) != 0) {
      wait_status_ = status;
    } else if (waited.elapsed_ms() >= timeout_ms) {
      break;
    } else {
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  }
  return wait_status_;
}

std::string Process::end_report() {
  const int status = wait(1000).value_or(SIGKILL);
  exchange();
  return describe_exit(status) + "\n" + errors_;
}

std::string describe_exit(int wait_status) {
  if (wait_status == lost_status)
    return "it ended, and this program ignores SIGCHLD, which hides how";
  if (WIFSIGNALED(wait_status)) return strsignal(WTERMSIG(wait_status));
  return "exit status " + std::to_string(WEXITSTATUS(wait_status));
}

ProgramResult run_program(const std::vector<std::string>& arguments, const std::string& folder) {
  Child child({.arguments = arguments, .folder = folder, .has_input = false});
  // It ends when the program does, even if something that it started keeps the output open.
  std::optional<int> status;
  while (!status) {
    const bool open = child.exchange();
    keep_end(child.output(), kept_output_bytes);
    status = child.wait(open ? 0 : 5);
    std::vector<pollfd> watched;
    child.watch(watched);
    if (!status) poll(watched.data(), watched.size(), 20);
  }
  child.exchange();
  return {*status, child.output(), child.errors()};
}

}  // namespace ocltune
