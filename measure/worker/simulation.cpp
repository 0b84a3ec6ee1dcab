#include "ocltune/measure/worker/simulation.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <iterator>

#include "ocltune/base/child.hpp"
#include "ocltune/device/session.hpp"

namespace ocltune {
namespace {

using End = SimulationResult::End;

/// For the compiler, the fills and the setup.
constexpr double preparation_seconds = 10;

/// A file without a name, which no kill can leave behind.
class MemoryFile {
 public:
  MemoryFile() = default;
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(stream_); }

  int stream() const { return stream_; }
  std::string path() const { return fmt::format("/proc/self/fd/{}", stream_); }
  std::string read() const {
    std::ifstream file(path());
    return {std::istreambuf_iterator<char>(file), {}};
  }

 private:
  int stream_ = memfd_create("simulation", MFD_CLOEXEC);
};

/// SIGPROF ends this process after so much more CPU time.
void limit_cpu_time(double seconds) {
  const auto microseconds = static_cast<long>(seconds * 1e6);
  const itimerval limit{.it_value = {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(ITIMER_PROF, &limit, nullptr);
}

/// Oclgrind reads these when a context is made, and logs to standard error.
void configure_oclgrind(const Simulation& simulation) {
  setenv("OCLGRIND_QUICK", simulation.is_sampled ? "1" : "0", 1);
  setenv("OCLGRIND_DATA_RACES", simulation.finds_races ? "1" : "0", 1);
  setenv("OCLGRIND_UNINITIALIZED", simulation.finds_uninitialised ? "1" : "0", 1);
  setenv("OCLGRIND_BUILD_OPTIONS", simulation.is_optimised ? "" : "-cl-opt-disable", 1);
  setenv("OCLGRIND_NUM_THREADS", "1", 1);
  // Harmless reports count too, and must not crowd out the others.
  setenv("OCLGRIND_MAX_ERRORS", "10000", 1);
  for (const char* name : {"OCLGRIND_LOG", "OCLGRIND_UNIFORM_WRITES", "OCLGRIND_INTERACTIVE"}) {
    unsetenv(name);
  }
}

[[noreturn]] void run(const WorkloadType& type, WorkloadContext context,
                      const Simulation& simulation, const MemoryFile& answer) {
  const auto end_with = [&](End end, const std::string& text) {
    std::ofstream(answer.path()) << text;
    _exit(static_cast<int>(end));
  };
  try {
    configure_oclgrind(simulation);
    limit_cpu_time(preparation_seconds);
    Session session(select_device(""));
    context.session = &session;
    context.sizes = simulation.sizes;
    for (const auto& [name, size] : simulation.sizes) context.constants[name] = size;
    const std::unique_ptr<Workload> workload = type.create(context);
    workload->build(simulation.config);
    workload->prepare();
    workload->poison();
    limit_cpu_time(simulation.limit_seconds);
    const std::vector<LaunchTime> launches = workload->run().launches;
    end_with(End::finished, launches.size() == 1 ? launches.front().kernel : "");
  } catch (const SizesSkipped& skipped) {
    end_with(End::sizes_refused, skipped.what());
  } catch (const cl::Error& error) {
    end_with(End::failed, describe(error));
  } catch (const std::exception& error) {
    end_with(End::failed, error.what());
  }
  std::abort();
}

}  // namespace

SimulationResult simulate(const WorkloadType& type, const WorkloadContext& context,
                          const Simulation& simulation) {
  const MemoryFile log_file;
  const MemoryFile answer;
  const pid_t child = fork();
  if (child < 0) return {End::failed, {}, "no process can be started"};
  if (child == 0) {
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    dup2(log_file.stream(), STDERR_FILENO);
    run(type, context, simulation, answer);
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  const OclgrindLog log = read_oclgrind_log(log_file.read(), simulation.is_optimised);
  if (log.fatal_error) return {End::failed, log.findings, *log.fatal_error};
  if (status == 0) return {.findings = log.findings, .only_kernel = answer.read()};
  if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF) {
    return {End::out_of_time, log.findings, "the simulation takes too long"};
  }
  const bool is_refused =
      WIFEXITED(status) && WEXITSTATUS(status) == static_cast<int>(End::sizes_refused);
  const std::string text = answer.read();
  return {is_refused ? End::sizes_refused : End::failed, log.findings,
          text.empty() ? describe_exit(status) : text.substr(0, text.find('\n'))};
}

}  // namespace ocltune
