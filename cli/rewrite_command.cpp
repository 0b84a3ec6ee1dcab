#include <fmt/format.h>

#include "ocltune/analysis/report/command_text.hpp"
#include "ocltune/base/json_output.hpp"
#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/problem_options.hpp"
#include "ocltune/cli/variants_text.hpp"
#include "ocltune/draft/variants.hpp"
#include "ocltune/kernels/built_in.hpp"

namespace ocltune::cli {
namespace {

void print_rewritten(const Rewritten& rewritten, const std::string& file) {
  for (const RewrittenKernel& kernel : rewritten.kernels) fmt::print("{}", variants_text(kernel));
  if (file.empty()) return;
  fmt::print("Wrote {} and its source.\nNext:\n  ocltune tune {}\n", file,
             report::shell_word(file));
}

class RewriteCommand : public Command {
  void declare(Arguments& arguments) override {
    arguments.require("PROBLEM", problem_, "A problem file");
    arguments.require("-o,--output", folder_, "The folder for the new problem file and its source");
    arguments.add("--device", device_, "Whose compiler's macros and extensions apply");
    arguments.repeated("--size", sizes_, "NAME=N, in place of one of the problem's sizes");
    arguments.flag("--json", json_, "Print JSON");
    arguments.example("ocltune rewrite matmul.json -o fast && ocltune tune fast/matmul.json");
  }

  int run() override {
    const Rewritten rewritten =
        with_variants(open_problem(problem_, parse_sizes(sizes_), std::nullopt), device_);
    const std::string file =
        rewritten.has_variants() ? write_rewritten(rewritten.problem, folder_).string() : "";
    if (json_) {
      std::vector<JsonOutput> kernels;
      for (const auto& [name, variants, notes] : rewritten.kernels) {
        kernels.push_back(
            JsonOutput().set("name", name).set("variants", variants).set("notes", notes));
      }
      print_json(JsonOutput().set("file", file).set("kernels", kernels));
    } else {
      print_rewritten(rewritten, file);
    }
    return file.empty() ? exit_no_result : exit_done;
  }

  std::string problem_;
  std::string folder_;
  std::string device_;
  std::vector<std::string> sizes_;
  bool json_ = false;
};

}  // namespace

CommandEntry rewrite_command() {
  return {"rewrite", "Generate variants of a problem's kernels, to tune", create<RewriteCommand>};
}

}  // namespace ocltune::cli
