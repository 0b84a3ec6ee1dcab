#pragma once

#include <string>
#include <vector>

#include "ocltune/cli/command_line.hpp"

namespace ocltune::cli {

/// What `capture` and `exec` both have: the program to run, and --own-loader.
struct ProgramOptions {
  std::vector<std::string> command;
  bool keeps_loader = false;

  void declare(Arguments& arguments);
  /// Throws Error if no program was given.
  void require_program() const;
  /// Says why the program did not start, and gives the exit status that a shell would.
  int report_start_error(int error) const;
};

}  // namespace ocltune::cli
