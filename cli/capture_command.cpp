#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <set>

#include "ocltune/analysis/report/command_text.hpp"
#include "ocltune/base/stopwatch.hpp"
#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/number_text.hpp"
#include "ocltune/cli/program_options.hpp"
#include "ocltune/cli/text_table.hpp"
#include "ocltune/cli/worker_options.hpp"
#include "ocltune/draft/capture/capture.hpp"
#include "ocltune/draft/capture/under_layer.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::cli {
namespace {

using namespace capture;

/// Beyond this, lines with no file and no note are summed up in one.
constexpr std::size_t most_plain_lines = 12;

/// "500M", "4G" or "1.5GiB". The units are binary, and a bare number is MiB.
std::size_t parse_bytes(const std::string& text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
  std::string unit = text.substr(std::min(text.find_first_not_of(' ', digits), text.size()));
  std::ranges::transform(unit, unit.begin(), [](unsigned char c) { return std::toupper(c); });
  if (unit.empty()) unit = "M";
  const std::size_t power = std::string_view("KMGT").find(unit.front());
  const Value number = Value::from_text(text.substr(0, digits));
  const std::string rest = unit.substr(1);
  if (!number.is_number() || number.number() <= 0 || number.number() > 1e6 ||
      power == std::string::npos || (!rest.empty() && rest != "B" && rest != "IB")) {
    throw Error("--limit: " + in_quotes(text) + " is not a size; give one such as 500M or 8G");
  }
  return static_cast<std::size_t>(number.number() * static_cast<double>(1024ULL << (10 * power)));
}

std::string profile_table(const RunProfile& run) {
  const auto share = [&](double time_ms) {
    return percent_text(run.device_ms() > 0 ? time_ms / run.device_ms() : 0);
  };
  TextTable table({">Share", ">Time", ">Launches", "Kernel", "Range / group", "Problem file"});
  ProfileLine rest;
  std::size_t rest_count = 0;
  for (std::size_t at = 0; at < run.lines.size(); ++at) {
    const ProfileLine& line = run.lines[at];
    if (at >= most_plain_lines && line.file.empty() && line.note.empty()) {
      ++rest_count;
      rest.launches += line.launches;
      rest.time_ms += line.time_ms;
      continue;
    }
    std::string file = line.file.empty() ? "none" : line.file;
    if (!line.note.empty()) file += ": " + line.note;
    table.add({share(line.time_ms), time_text(line.time_ms), std::to_string(line.launches),
               line.kernel, line.shape, file});
  }
  if (rest_count > 0) {
    table.add({share(rest.time_ms), time_text(rest.time_ms), std::to_string(rest.launches),
               fmt::format("({} more)", rest_count), "", "none"});
  }
  return table.text();
}

/// So that whoever started this process sees what they would have seen of the program.
int end_as(int wait_status) {
  if (WIFEXITED(wait_status)) return WEXITSTATUS(wait_status);
  const int number = WTERMSIG(wait_status);
  // A core file of this process would take the place of the program's.
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);
  std::signal(number, SIG_DFL);
  std::raise(number);
  return 128 + number;
}

class CaptureCommand : public Command {
  void declare(Arguments& arguments) override {
    arguments.require("-o,--output", folder_, "The folder for the problem files and their data");
    arguments.repeated("--kernel", kernels_, "Capture only this kernel, however little it takes");
    arguments.add("--limit", limit_, "The most data that the folder may hold");
    arguments.flag("--no-rewrite", is_plain_, "Generate no variants of the kernels");
    worker_.declare(arguments);
    program_.declare(arguments);
    arguments.example("ocltune capture -o tuned -- ./app input.dat");
  }

  int run() override { return end_as(run_and_write()); }

  /// Returns the program's wait status.
  int run_and_write() const {
    program_.require_program();
    EnvironmentChanges changes = layer_environment(!program_.keeps_loader);
    const Capture capture({folder_, program_.command, kernels_, parse_bytes(limit_), !is_plain_});
    changes[recording_variable] = capture.recording();
    const Stopwatch stopwatch;
    const ProgramEnd end = run_in_foreground(program_.command, changes);
    if (end.start_error != 0) return W_EXITCODE(program_.report_start_error(end.start_error), 0);
    const double elapsed_ms = stopwatch.elapsed_ms();
    // The files hold the user's data.
    umask(077);
    try {
      if (!capture.has_records()) {
        throw Error("the layer was not loaded: " +
                    why_layer_was_not_loaded(program_.command.front()));
      }
      fmt::print(stderr, "ocltune: the program has ended; checking what was captured\n");
      report(capture.write_problems(elapsed_ms, worker_.pool_settings({})));
    } catch (const std::exception& error) {
      fmt::print(stderr, "ocltune: nothing was captured, as {}\n", error.what());
    }
    return end.wait_status;
  }

  void report(const RunProfile& run) const {
    if (run.lines.empty()) throw Error("the program launched no kernel");
    std::set<std::string> kernels;
    std::size_t files = 0;
    double covered_ms = 0;
    for (const ProfileLine& line : run.lines) {
      kernels.insert(line.kernel);
      if (line.file.empty()) continue;
      ++files;
      covered_ms += line.time_ms;
    }
    fmt::print(stderr, "\n{}\n", profile_table(run));
    for (const std::string& name : kernels_) {
      if (kernels.contains(name)) continue;
      fmt::print(stderr, "ocltune: --kernel: {}\n",
                 unknown_name("kernel", name, {kernels.begin(), kernels.end()}).what());
    }
    if (files == 0) return fmt::print(stderr, "No problem file was written.\n");
    fmt::print(stderr,
               "The problem files in {} cover {} of {} on the device.\nNext: ocltune tune {}\n",
               folder_, percent_text(run.device_ms() > 0 ? covered_ms / run.device_ms() : 1),
               time_text(run.device_ms()), report::shell_word(folder_));
  }

  ProgramOptions program_;
  WorkerOptions worker_;
  std::string folder_;
  std::vector<std::string> kernels_;
  std::string limit_ = "4G";
  bool is_plain_ = false;
};

}  // namespace

CommandEntry capture_command() {
  return {"capture", "Run any OpenCL program, and write problem files for its kernels",
          create<CaptureCommand>};
}

}  // namespace ocltune::cli
