#include <fmt/format.h>
#include <fmt/ranges.h>

#include "ocltune/analysis/report/command_text.hpp"
#include "ocltune/base/json_output.hpp"
#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/number_text.hpp"
#include "ocltune/cli/variants_text.hpp"
#include "ocltune/cli/worker_options.hpp"
#include "ocltune/draft/scaffold.hpp"

namespace ocltune::cli {
namespace {

void print_scaffold(const Scaffold& scaffold) {
  const std::string file = scaffold.file;
  fmt::print("Wrote {} for the kernel {}.\n", file, scaffold.kernel);
  if (!scaffold.other_kernels.empty()) {
    fmt::print("--kernel picks another: {}.\n", fmt::join(scaffold.other_kernels, ", "));
  }
  if (scaffold.guesses > 0) {
    fmt::print("Check the {} marked GUESS.\n",
               scaffold.guesses == 1 ? "line" : fmt::format("{} lines", scaffold.guesses));
  }
  if (!scaffold.time_ms) {
    fmt::print(
        "As drafted, it does not run. {}\n"
        "Mend the file, and try it with: ocltune run {}\n"
        "Or take the real arguments and data from a program that launches the kernel:\n"
        "  ocltune capture -o tuned -- PROGRAM\n",
        scaffold.failure, report::shell_word(file));
    return;
  }
  fmt::print("It runs, in {}.\n", time_text(*scaffold.time_ms));
  if (scaffold.variants) fmt::print("Generated variants of {}", variants_text(*scaffold.variants));
  fmt::print("Next:\n  ocltune tune {}\n", report::shell_word(file));
}

class InitCommand : public Command {
  void declare(Arguments& arguments) override {
    arguments.require("KERNEL.cl", source_, "An OpenCL C file");
    arguments.add("-o,--output", output_, "The problem file to write; default: KERNEL.json");
    arguments.add("--kernel", kernel_,
                  "Which kernel; default: the one named like the file, else the first");
    arguments.add("--options", compiler_options_,
                  "For the compiler: --options='-DREAL=float -Iinclude'");
    arguments.add("--device", options_.device, "Where the draft is tried");
    arguments.add("--build-timeout", worker_.build_timeout, "The deadline for one compile");
    arguments.flag("--no-rewrite", is_plain_, "Ask for no generated variants of the kernel");
    arguments.flag("--json", options_.json, "Print JSON");
    arguments.example("ocltune init saxpy.cl && ocltune tune saxpy.json");
  }

  int run() override {
    const Scaffold scaffold = write_scaffold({source_, output_, kernel_, compiler_options_,
                                              worker_.pool_settings(options_), !is_plain_});
    if (options_.json) {
      print_json(JsonOutput()
                     .set("file", scaffold.file.string())
                     .set("kernel", scaffold.kernel)
                     .set("other_kernels", scaffold.other_kernels)
                     .set("guesses", scaffold.guesses)
                     .set("time_ms", scaffold.time_ms)
                     .set("failure", scaffold.failure));
    } else {
      print_scaffold(scaffold);
    }
    return exit_done;
  }

  std::string source_;
  std::string output_;
  std::string kernel_;
  std::string compiler_options_;
  bool is_plain_ = false;
  ProblemOptions options_;
  WorkerOptions worker_;
};

}  // namespace

CommandEntry init_command() {
  return {"init", "Write a problem file for a kernel, to start from", create<InitCommand>};
}

}  // namespace ocltune::cli
