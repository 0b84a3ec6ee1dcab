#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <iomanip>

#include "ocltune/base/files.hpp"
#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/number_text.hpp"
#include "ocltune/cli/problem_options.hpp"
#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/store/deploy/transfer.hpp"
#include "ocltune/store/formats/recording.hpp"
#include "ocltune/tuner/results/result_json.hpp"

namespace ocltune::cli {
namespace {

using Outcome = ImportedBest::Outcome;

std::string summary(const BestEntry& entry) {
  return fmt::format("{} ({}, {:.10})", to_text(entry.config), time_text(entry.time_ms),
                     entry.measured_at);
}

void report_conflict(const ImportedBest& best) {
  if (best.outcome == Outcome::replaced) {
    fmt::print(stderr, "{}:\n  took {}\n  in place of {}\n", entry_place(best.entry),
               summary(best.entry), summary(*best.stored));
  } else if (!best.failure.empty()) {
    fmt::print(stderr, "{}:\n  kept {}\n  over {}, as {}\n", entry_place(best.entry),
               summary(*best.stored), summary(best.entry), best.failure);
  } else if (best.outcome == Outcome::declined) {
    fmt::print(stderr, "{}:\n  kept {}\n  over {}; --overwrite would take it\n",
               entry_place(best.entry), summary(*best.stored), summary(best.entry));
  }
}

bool is_recording(const std::string& file) {
  try {
    return read_if_recording(file).has_value();
  } catch (const Error&) {
    return false;
  }
}

bool is_store(const std::string& file) {
  std::string first_word;
  std::ifstream(file) >> std::setw(16) >> first_word;
  return first_word == "SQLite";
}

std::vector<BestEntry> bests_in(const std::string& file) {
  const std::string lacks_problem =
      file + ": a recording does not name its problem; add --trials PROBLEM";
  // A pipe cannot be read twice.
  std::error_code missing;
  const bool is_file = std::filesystem::is_regular_file(file, missing);
  if (is_file && is_store(file)) {
    throw Error(file + " is a store; import the file that 'ocltune export --store' makes of it");
  }
  if (is_file && (file.ends_with(".csv") || file.ends_with(".csv.gz"))) throw Error(lacks_problem);
  // Recordings have a higher limit, so a file that passes this one is not read again.
  const std::string text = read_text(file, max_bests_file_bytes);
  try {
    return at_place(file, [&] { return bests_in_text(text); });
  } catch (const Error&) {
    if (is_file && is_recording(file)) throw Error(lacks_problem);
    throw;
  }
}

class ImportCommand : public Command {
  void declare(Arguments& arguments) override {
    arguments.require("FILE", files_, "Files that export wrote");
    arguments.flag("--overwrite", overwrite_, "Take each entry, even where the store's is better");
    arguments.add("--trials", options_.name,
                  "The PROBLEM that the files are recordings of; its searches start from them");
    arguments.repeated("--metrics", options_.metrics,
                       "NAME,...: the recordings' columns that are metrics, and no parameters");
    arguments.add("--store", options_.store, "Default: as for tune");
    arguments.flag("--json", options_.json, "Print JSON");
    arguments.example("ocltune import laptop.json cluster.json");
  }

  int run() override {
    Store store(options_.store_path());
    if (!options_.name.empty()) {
      const std::size_t rows =
          import_trials(store, options_.open(), {files_.begin(), files_.end()});
      options_.json ? print_json(JsonOutput().set("trials", rows))
                    : fmt::print("Trials: {}\n", rows);
      return exit_done;
    }
    std::vector<BestEntry> entries;
    for (const std::string& file : files_) {
      std::ranges::move(bests_in(file), std::back_inserter(entries));
    }
    const std::vector<ImportedBest> imported = import_bests(store, entries, overwrite_);
    std::ranges::for_each(imported, report_conflict);

    JsonOutput json;
    std::string text;
    for (const auto& [name, outcome] : {std::pair("added", Outcome::added),
                                        {"replaced", Outcome::replaced},
                                        {"unchanged", Outcome::unchanged},
                                        {"declined", Outcome::declined}}) {
      const auto count = std::ranges::count(imported, outcome, &ImportedBest::outcome);
      json.set(name, count);
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", count, name);
    }
    options_.json ? print_json(json) : fmt::print("{}\n", text);
    return exit_done;
  }

  ProblemOptions options_;
  std::vector<std::string> files_;
  bool overwrite_ = false;
};

}  // namespace

CommandEntry import_command() {
  return {"import", "Merge exported bests, or recordings, into the store", create<ImportCommand>};
}

}  // namespace ocltune::cli
