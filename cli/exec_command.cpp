#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "ocltune/base/files.hpp"
#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/program_options.hpp"
#include "ocltune/draft/capture/under_layer.hpp"
#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/runtime/captured_launch.hpp"
#include "ocltune/runtime/launch_record.hpp"
#include "ocltune/store/deploy/known_bests.hpp"

namespace ocltune::cli {
namespace {

namespace fs = std::filesystem;

class ExecCommand : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("--bests", bests_, "A file that export wrote; default: the store's winners");
    arguments.add("--store", store_,
                  "Default: $OCLTUNE_STORE, else ocltune/store.db under $XDG_DATA_HOME");
    arguments.flag("--verbose", is_verbose_, "Say what is applied, and why anything else is not");
    program_.declare(arguments);
    arguments.example("ocltune exec -- ./app input.dat");
  }

  int run() override {
    program_.require_program();
    if (bests_ && store_) throw Error("give --bests or --store, not both");
    if (bests_) read_bests_file(*bests_);
    capture::EnvironmentChanges changes;
    try {
      if (const std::optional<fs::path> file = bests_ ? fs::path(*bests_) : export_winners()) {
        changes = capture::layer_environment(!program_.keeps_loader);
        changes[bests_variable] = fs::absolute(*file);
        if (is_verbose_) changes[verbose_variable] = "1";
      } else if (is_verbose_) {
        fmt::print(stderr, "ocltune: the store holds no best of a captured launch\n");
      }
    } catch (const std::exception& error) {
      fmt::print(stderr, "ocltune: the program runs untuned: {}\n", error.what());
    }
    return program_.report_start_error(capture::become_program(program_.command, changes));
  }

  /// The layer reads no store. Nothing is left to remove a temporary file once this process has
  /// become the program, so the copy lies beside the store.
  std::optional<fs::path> export_winners() const {
    const fs::path store = store_ ? fs::path(*store_) : default_store_path();
    std::vector<BestEntry> entries = Store(store).bests();
    std::erase_if(entries, [](const BestEntry& entry) { return !entry.plan.captured; });
    if (entries.empty()) return std::nullopt;
    for (BestEntry& entry : entries) entry.rivals.clear();
    const fs::path file = store.string() + ".exec";
    const std::string text = bests_file_text(std::move(entries));
    if (!fs::exists(file) || read_bytes(file, max_bests_file_bytes) != text) {
      write_file(file, {text});
      fs::permissions(file, fs::status(store).permissions());
    }
    return file;
  }

  ProgramOptions program_;
  std::optional<std::string> bests_;
  std::optional<std::string> store_;
  bool is_verbose_ = false;
};

}  // namespace

CommandEntry exec_command() {
  return {"exec", "Run a captured program with its tuned kernels", create<ExecCommand>};
}

}  // namespace ocltune::cli
