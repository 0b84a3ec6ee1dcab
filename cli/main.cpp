#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <string_view>

#include "ocltune/cli/commands.hpp"
#include "ocltune/kernels/built_in.hpp"
#include "ocltune/measure/serve.hpp"

namespace {

/// Becomes ocltune-exec for that command. This runs before any library is initialised, so it may
/// not allocate. If ocltune was copied without that program, main() runs the command itself.
void hand_over_exec(int argc, char** argv, char** environment) {
  constexpr std::string_view name = "ocltune-exec";
  if (argc < 2 || std::string_view(argv[1]) != "exec") return;
  std::array<char, PATH_MAX> path{};
  if (readlink("/proc/self/exe", path.data(), path.size() - name.size() - 1) <= 0) return;
  const std::size_t folder_length = std::string_view(path.data()).rfind('/') + 1;
  path[folder_length + name.copy(&path[folder_length], name.size())] = '\0';
  execve(path.data(), argv, environment);
}

[[gnu::used, gnu::section(".preinit_array")]] const auto before_libraries = &hand_over_exec;

}  // namespace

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
