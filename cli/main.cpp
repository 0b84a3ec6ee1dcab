#include "ocltune/cli/commands.hpp"

int main(int argc, char** argv) {
  using namespace ocltune::cli;
  const std::vector<CommandEntry> commands = {
      devices_command(),
      replay_command(),
  };
  return run_command_line(argc, argv, commands);
}
