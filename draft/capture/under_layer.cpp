#include "ocltune/draft/capture/under_layer.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "ocltune/base/files.hpp"
#include "ocltune/runtime/launch_record.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::capture {
namespace {

namespace fs = std::filesystem;

constexpr const char* loader_name = "libOpenCL.so.1";
constexpr const char* layers_variable = "OPENCL_LAYERS";
constexpr const char* opencv_cache_variable = "OPENCV_OPENCL_CACHE_ENABLE";

/// It is found from this program's own place, so that an installation can be moved.
fs::path layer_library() {
  const fs::path here = fs::read_symlink("/proc/self/exe").parent_path();
  const fs::path installed = (here / OCLTUNE_LAYER_FROM_PROGRAM).lexically_normal();
  for (const fs::path& file : {here / installed.filename(), installed}) {
    if (!fs::exists(file)) continue;
    if (file.string().find(':') == std::string::npos) return file;
    throw Error("OpenCL cannot load a layer whose path holds a colon; move " + file.string());
  }
  throw Error("the OpenCL layer is missing; install ocltune again, so that there is " +
              installed.string());
}

/// The variable's items, and one more.
std::string with_item(const char* variable, const std::string& item) {
  const char* value = std::getenv(variable);
  if (value == nullptr || *value == '\0') return item;
  const bool has_item = fmt::format(":{}:", value).find(":" + item + ":") != std::string::npos;
  return has_item ? value : fmt::format("{}:{}", value, item);
}

}  // namespace

EnvironmentChanges layer_environment(bool preloads_loader) {
  EnvironmentChanges changes = {{layers_variable, with_item(layers_variable, layer_library())},
                                {recording_variable, ""},
                                {bests_variable, ""},
                                {opencv_cache_variable, "0"},
                                {"PYOPENCL_NO_CACHE", "1"}};
  if (preloads_loader) {
    changes["LD_PRELOAD"] = with_item("LD_PRELOAD", loader_name);
    // A program that was built with the address sanitizer refuses to start after any other library.
    changes["ASAN_OPTIONS"] = with_item("ASAN_OPTIONS", "verify_asan_link_order=0");
  }
  return changes;
}

void keep_binaries_in(const fs::path& folder, EnvironmentChanges& changes) {
  const fs::path opencv = folder / "opencv";
  mkdir(folder.c_str(), S_IRWXU);
  mkdir(opencv.c_str(), S_IRWXU);
  // OpenCV would print a warning.
  if (access(opencv.c_str(), W_OK) != 0) return;
  changes[binaries_variable] = folder;
  changes["OPENCV_OPENCL_CACHE_DIR"] = opencv;
  changes.erase(opencv_cache_variable);
}

int become_program(const std::vector<std::string>& command, const EnvironmentChanges& changes) {
  for (const auto& [name, value] : changes) {
    value.empty() ? unsetenv(name.c_str()) : setenv(name.c_str(), value.c_str(), 1);
  }
  std::vector<char*> arguments(command.size() + 1);
  for (std::size_t at = 0; at < command.size(); ++at) {
    arguments[at] = const_cast<char*>(command[at].c_str());
  }
  execvp(arguments[0], arguments.data());
  return errno;
}

ProgramEnd run_in_foreground(const std::vector<std::string>& command,
                             const EnvironmentChanges& changes) {
  sigset_t awaited;
  sigset_t earlier;
  sigemptyset(&awaited);
  for (const int number : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM}) {
    sigaddset(&awaited, number);
  }
  std::array<int, 2> errors{};
  if (pipe2(errors.data(), O_CLOEXEC) != 0) return {.start_error = errno};
  sigprocmask(SIG_BLOCK, &awaited, &earlier);
  const pid_t child = fork();
  if (child == 0) {
    // SIGKILL cannot be passed on in any other way.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &earlier, nullptr);
    const int error = become_program(command, changes);
    _exit(write(errors[1], &error, sizeof error) < 0 ? exit_cannot_run : exit_not_found);
  }
  ProgramEnd end{.start_error = child < 0 ? errno : 0};
  close(errors[1]);
  while (read(errors[0], &end.start_error, sizeof end.start_error) < 0 && errno == EINTR) {
  }
  close(errors[0]);
  while (child > 0 && waitpid(child, &end.wait_status, WNOHANG) == 0) {
    siginfo_t received{};
    // What the terminal sends reaches the program by itself, and so does what the program sends.
    if (sigwaitinfo(&awaited, &received) > 0 && received.si_signo != SIGCHLD &&
        received.si_code != SI_KERNEL && received.si_pid != child) {
      kill(child, received.si_signo);
    }
  }
  // A signal that ended the program must not end the writing of what it has launched.
  for (const timespec at_once{}; sigtimedwait(&awaited, nullptr, &at_once) > 0;) {
  }
  sigprocmask(SIG_SETMASK, &earlier, nullptr);
  return end;
}

std::string why_layer_was_not_loaded(const std::string& program) {
  if (struct stat file{};
      stat(program.c_str(), &file) == 0 && (file.st_mode & (S_ISUID | S_ISGID)) != 0) {
    return "the program is setuid or setgid, so it ignores the environment";
  }
  Dl_info loader{};
  if (dladdr(dlsym(RTLD_DEFAULT, "clGetPlatformIDs"), &loader) != 0 &&
      read_bytes(loader.dli_fname, 256 * mebibyte).find(layers_variable) == std::string::npos) {
    return fmt::format(
        "the OpenCL loader {} has no support for layers; put ocl-icd 2.3 or later, or the Khronos "
        "loader, first on LD_LIBRARY_PATH",
        loader.dli_fname);
  }
  return "the program made no OpenCL call through the system's loader. It may not have used OpenCL "
         "(OpenCV on a CPU needs OPENCV_OPENCL_DEVICE=:CPU:), have a loader linked in, or have "
         "cleared its environment";
}

}  // namespace ocltune::capture
