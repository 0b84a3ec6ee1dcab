#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace ocltune::cli {

constexpr int exit_done = 0;
constexpr int exit_no_result = 1;
constexpr int exit_bad_input = 2;

/// Declares a command's arguments. It keeps CLI11's header, which is slow to compile, in one file.
/// A name such as "PROBLEM" is positional; "-o,--output" is an option.
class Arguments {
 public:
  explicit Arguments(CLI::App& app) : app_(app) {}

  /// For std::string, std::size_t and double, a std::optional of each,
  /// and std::vector<std::string>. A variable's first value is shown as the default.
  template <typename Variable>
  void add(const std::string& name, Variable& variable, const std::string& help);
  /// For std::string and std::vector<std::string>.
  template <typename Variable>
  void require(const std::string& name, Variable& variable, const std::string& help);
  /// Takes the words after `--` as they are. The command must refuse an empty list.
  void program(const std::string& name, std::vector<std::string>& words, const std::string& help);
  /// An option that takes one value each time it is given.
  void repeated(const std::string& name, std::vector<std::string>& values, const std::string& help);
  void choice(const std::string& name, std::string& variable, const std::vector<std::string>& among,
              const std::string& help);
  void flag(const std::string& name, bool& variable, const std::string& help);
  /// Shown at the end of --help.
  void example(const std::string& command_line);

  /// Null unless program() was called.
  std::vector<std::string>* program_words() const { return program_words_; }

 private:
  CLI::App& app_;
  std::vector<std::string>* program_words_ = nullptr;
};

class Command {
 public:
  virtual ~Command() = default;
  virtual void declare(Arguments& arguments) = 0;
  /// Returns the exit status.
  virtual int run() = 0;
};

struct CommandEntry {
  std::string name;
  std::string summary;
  std::unique_ptr<Command> (*create)();
};

template <typename Concrete>
std::unique_ptr<Command> create() {
  return std::make_unique<Concrete>();
}

/// Parses, runs the chosen command, reports an Error, and returns the exit status.
int run_command_line(int argc, char** argv, const std::vector<CommandEntry>& commands);

}  // namespace ocltune::cli
