#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/problem_options.hpp"
#include "ocltune/runtime/problem_match.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/store/deploy/problem_files.hpp"
#include "ocltune/tuner/results/result_json.hpp"

namespace ocltune::cli {
namespace {

/// Throws Error if they are the entries of several problem files.
std::vector<BestEntry> entries_named(const std::string& name, Store& store) {
  std::vector<BestEntry> entries = store.bests();
  std::erase_if(entries, [&](const BestEntry& entry) { return !answers_to(entry, name); });
  ProblemFiles files(std::filesystem::current_path());
  std::vector<const BestEntry*> problems;
  for (const BestEntry& entry : entries) {
    const auto is_same = [&](const BestEntry* other) {
      return may_be_same_problem(entry, *other) && code_id(entry) == code_id(*other);
    };
    const auto shares_file = [&](const BestEntry* other) {
      return std::ranges::any_of(other->problem_files, [&](const std::string& file) {
        return files.names(entry, std::filesystem::absolute(file));
      });
    };
    if (!entry.problem_files.empty() && std::ranges::none_of(problems, is_same) &&
        std::ranges::none_of(problems, shares_file)) {
      problems.push_back(&entry);
    }
  }
  if (problems.size() > 1) throw Error(ambiguity_text(name, problems));
  return entries;
}

/// Those of the problem's earlier versions, and unless `only_stale` is set, of its current one.
std::vector<BestEntry> entries_of(const Problem& problem, bool only_stale, Store& store) {
  const BestEntry current = blank_entry(problem, {});
  ProblemFiles files(std::filesystem::current_path());
  std::vector<BestEntry> entries;
  for (BestEntry& entry : store.bests(problem.plan.name)) {
    const bool is_current = !why_stale(entry, current);
    // A built-in problem has no file. A copy of a file may still be as it was.
    const bool is_earlier_version = problem.file.empty()
                                        ? entry.problem_files.empty()
                                        : files.names(entry, problem.file) && files.is_stale(entry);
    if (is_current ? !only_stale : is_earlier_version) {
      entries.push_back(std::move(entry));
    } else if (!is_current && is_version_1(entry)) {
      fmt::print(
          stderr,
          "Kept {}: it does not name its problem file. 'ocltune forget {}@{:.8}' removes it.\n",
          entry_place(entry), entry.plan.name, problem_id(entry));
    }
  }
  return entries;
}

class ForgetCommand : public Command {
  void declare(Arguments& arguments) override {
    arguments.require("PROBLEM", options_.name,
                      "A problem, or its NAME or NAME@ID as best lists them");
    arguments.add("--device", options_.device,
                  "Only on this type of device (cpu, gpu), or one with this in its name");
    arguments.repeated("--size", options_.sizes, "NAME=N: only at this size");
    arguments.flag("--stale", stale_, "Only those from before the problem was edited");
    arguments.flag("--dry-run", dry_run_, "List them, and remove nothing");
    arguments.add("--store", options_.store, "Default: as for tune");
    arguments.flag("--json", options_.json, "Print JSON");
    arguments.example("ocltune forget transpose --size rows=4096");
  }

  int run() override {
    Store store(options_.store_path());
    const std::vector<BestEntry> entries = chosen(store);
    if (!entries.empty() && !dry_run_) {
      store.transaction([&] {
        for (const BestEntry& entry : entries) store.remove_best(entry);
      });
    }
    JsonOutput list = JsonOutput::array();
    for (const BestEntry& entry : entries) {
      list.push(entry_json(entry));
      if (options_.json) continue;
      fmt::print("{} {}\n", dry_run_ ? "Would remove" : "Removed", entry_place(entry));
    }
    if (options_.json) print_json(JsonOutput().set("removed", list));
    if (entries.empty()) fmt::print(stderr, "No entry matches; 'ocltune best' lists them.\n");
    return entries.empty() && !stale_ ? exit_no_result : exit_done;
  }

  std::vector<BestEntry> chosen(Store& store) const {
    // The problem's file may be long gone, so its name in the store is enough.
    std::vector<BestEntry> entries =
        stale_ ? std::vector<BestEntry>{} : entries_named(options_.name, store);
    if (stale_ || (entries.empty() && std::filesystem::is_regular_file(options_.name))) {
      entries = entries_of(ProblemOptions{options_.name}.open(), stale_, store);
    }
    const Scope sizes = parse_sizes(options_.sizes);
    const std::string& device = options_.device;
    if (!device.empty() && device.size() < 3 && Value::from_text(device).is_integer()) {
      throw Error("--device: entries have no index; give part of the name that 'best' lists");
    }
    std::erase_if(entries, [&](const BestEntry& entry) {
      const bool is_on_device =
          device == "cpu" || device == "gpu"
              ? entry.device.type == device
              : strcasestr(entry.device.name.c_str(), device.c_str()) != nullptr;
      return !is_on_device || !std::ranges::includes(entry.plan.sizes, sizes);
    });
    return entries;
  }

  ProblemOptions options_;
  bool stale_ = false;
  bool dry_run_ = false;
};

}  // namespace

CommandEntry forget_command() {
  return {"forget", "Remove best configurations from the store", create<ForgetCommand>};
}

}  // namespace ocltune::cli
