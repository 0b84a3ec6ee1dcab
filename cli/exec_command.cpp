#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <filesystem>

#include "ocltune/base/files.hpp"
#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/program_options.hpp"
#include "ocltune/draft/capture/under_layer.hpp"
#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/runtime/captured_launch.hpp"
#include "ocltune/runtime/launch_record.hpp"
#include "ocltune/store/store.hpp"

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
    if (bests_) {
      const std::string text = read_bytes(*bests_, max_bests_file_bytes);
      at_place(*bests_, [&] { parse_bests_file(text); });
    }
    capture::EnvironmentChanges changes;
    try {
      if (const std::optional<fs::path> file = bests_ ? fs::path(*bests_) : export_winners()) {
        changes = capture::layer_environment(!program_.keeps_loader);
        changes[bests_variable] = fs::absolute(*file);
        capture::keep_binaries_in(fs::absolute(store_path()).string() + ".binaries", changes);
        if (is_verbose_) changes[verbose_variable] = "1";
      } else if (is_verbose_) {
        fmt::print(stderr, "ocltune: the store holds no best of a captured launch\n");
      }
    } catch (const std::exception& error) {
      fmt::print(stderr, "ocltune: the program runs untuned: {}\n", error.what());
    }
    return program_.report_start_error(capture::become_program(program_.command, changes));
  }

  fs::path store_path() const { return store_ ? fs::path(*store_) : default_store_path(); }

  /// The layer reads no store. Nothing is left to remove a temporary file once this process has
  /// become the program, so the copy lies beside the store.
  std::optional<fs::path> export_winners() const {
    const fs::path store = store_path();
    const fs::path file = store.string() + ".exec";
    std::error_code missing;
    const auto changed_at = fs::last_write_time(store, missing);
    if (!missing && fs::last_write_time(file, missing) == changed_at) return file;

    std::vector<BestEntry> entries = Store(store).bests();
    std::erase_if(entries, [](const BestEntry& entry) { return !entry.plan.captured; });
    if (is_verbose_ ? entries.empty() : std::ranges::none_of(entries, is_worth_applying)) {
      return std::nullopt;
    }
    // Each start of the program reads the file, so it holds no more than the layer needs.
    for (BestEntry& entry : entries) {
      entry.rivals.clear();
      if (!is_worth_applying(entry)) entry.plan.generated.reset();
    }
    write_file(file, {bests_file_text(std::move(entries))});
    fs::permissions(file, fs::status(store).permissions());
    // The copy is current while it has the store's time. A store that has only just changed could
    // change again and keep that time.
    const bool has_settled =
        fs::file_time_type::clock::now() - changed_at > std::chrono::seconds(2);
    fs::last_write_time(file, has_settled ? changed_at : changed_at - std::chrono::hours(1));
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
