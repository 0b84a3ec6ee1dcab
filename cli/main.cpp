#include <csignal>

#include "ocltune/cli/commands.hpp"
#include "ocltune/kernels/built_in.hpp"
#include "ocltune/measure/serve.hpp"

int main(int argc, char** argv) {
  // If it were inherited as ignored, the exit statuses of the programs that we start would be lost.
  std::signal(SIGCHLD, SIG_DFL);
  ocltune::serve_if_worker(argc, argv, ocltune::built_in_workloads());
  using namespace ocltune::cli;
  const std::vector<CommandEntry> commands = {
      devices_command(), init_command(),    rewrite_command(), capture_command(), exec_command(),
      space_command(),   tune_command(),    run_command(),     best_command(),    check_command(),
      export_command(),  import_command(),  forget_command(),  replay_command(),  fit_command(),
      predict_command(), explain_command(), probe_command(),   compare_command(), report_command(),
      mi_command(),
  };
  return run_command_line(argc, argv, commands);
}
