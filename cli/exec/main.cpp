// ocltune-exec, to which `ocltune exec` hands over. It links neither CLBlast nor XGBoost, whose
// initialisation would be most of what exec adds to a program's start.
#include "ocltune/cli/commands.hpp"

int main(int argc, char** argv) {
  return ocltune::cli::run_command_line(argc, argv, {ocltune::cli::exec_command()});
}
