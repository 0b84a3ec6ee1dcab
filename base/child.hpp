#pragma once

#include <poll.h>
#include <sys/types.h>

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ocltune {

/// A running program, as whoever started it sees it. Tests derive fake ones.
class Process {
 public:
  virtual ~Process() = default;

  void send(std::string_view bytes) { send_shared(std::make_shared<const std::string>(bytes)); }
  /// For bytes that many processes get, and that are too many to copy for each.
  virtual void send_shared(std::shared_ptr<const std::string> bytes) = 0;
  virtual void close_input() = 0;
  /// Adds what poll() should watch.
  virtual void watch(std::vector<pollfd>& watched) const = 0;
  /// Moves the bytes that are ready, both ways. False once its output has ended.
  virtual bool exchange() = 0;
  /// What it has written and the caller has not yet erased.
  std::string& output() { return output_; }
  /// The end of what it has written to standard error.
  std::string& errors() { return errors_; }

  virtual void signal(int number) = 0;
  /// The wait status; nothing if it is still running after `timeout_ms`. Where this process
  /// ignores SIGCHLD, the system discards the status, and the one given here means a failure.
  virtual std::optional<int> wait(double timeout_ms) = 0;
  /// Once its output has ended: how it ended, with the last that it wrote to standard error.
  std::string end_report();

 private:
  std::string output_;
  std::string errors_;
};

/// Another program, started without a shell, with its three standard streams in our hands.
/// No call blocks on those. Destroying it kills the program.
class Child final : public Process {
 public:
  struct Settings {
    std::vector<std::string> arguments;
    /// Empty: this process's own.
    std::string folder;
    /// Signals then reach whatever it starts, and the terminal's Ctrl-C does not reach it.
    bool own_group = false;
    /// Without it, the program reads /dev/null.
    bool has_input = true;
  };

  /// Throws Error if the program cannot be started.
  explicit Child(const Settings& settings);
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() override;

  void send_shared(std::shared_ptr<const std::string> bytes) override;
  void close_input() override;
  void watch(std::vector<pollfd>& watched) const override;
  bool exchange() override;
  void signal(int number) override;
  std::optional<int> wait(double timeout_ms) override;

 private:
  void write_ready();

  pid_t pid_ = 0;
  bool own_group_;
  std::optional<int> wait_status_;
  /// By the child's own numbers: input, output, errors. -1 once closed.
  std::array<int, 3> streams_{-1, -1, -1};
  std::deque<std::shared_ptr<const std::string>> unsent_;
  std::size_t sent_ = 0;
};

/// "exit status 3", "Segmentation fault"
std::string describe_exit(int wait_status);

struct ProgramResult {
  int wait_status = 0;
  /// The ends of the two streams.
  std::string output;
  std::string errors;
};

/// Runs a program to its end, with no input.
ProgramResult run_program(const std::vector<std::string>& arguments, const std::string& folder);

}  // namespace ocltune
