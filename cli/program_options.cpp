#include "ocltune/cli/program_options.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>

#include "ocltune/draft/capture/under_layer.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::cli {

void ProgramOptions::declare(Arguments& arguments) {
  arguments.program("PROGRAM", command, "The program and its arguments, after --");
  arguments.flag("--own-loader", keeps_loader,
                 "Leave the program its own OpenCL loader, which must support layers");
}

void ProgramOptions::require_program() const {
  if (command.empty()) throw Error("name the program to run after --, as in: -- ./app input.dat");
}

int ProgramOptions::report_start_error(int error) const {
  fmt::print(stderr, "ocltune: cannot run {}: {}\n", command.front(), std::strerror(error));
  return error == ENOENT ? capture::exit_not_found : capture::exit_cannot_run;
}

}  // namespace ocltune::cli
