#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/problem_options.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/tuner/results/result_json.hpp"

namespace ocltune::cli {
namespace {

class ForgetCommand : public Command {
  void declare(Arguments& arguments) override {
    arguments.require("PROBLEM", options_.name, "A problem, or its name as best lists it");
    arguments.add("--device", options_.device,
                  "Only on this type of device (cpu, gpu), or one with this in its name");
    arguments.repeated("--size", options_.sizes, "NAME=N: only at this size");
    arguments.flag("--stale", stale_, "Only those of another source or other launches");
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
    std::vector<BestEntry> entries = store.bests(options_.name);
    // The problem's file may be long gone, so its name in the store is enough.
    if (stale_ || (entries.empty() && std::filesystem::is_regular_file(options_.name))) {
      const Problem problem = ProblemOptions{options_.name}.open();
      entries = store.bests(problem.plan.name);
      std::erase_if(entries, [&](const BestEntry& entry) {
        return stale_ && entry.source_hash == source_hash(problem.source) &&
               launch_hash(entry.plan) == launch_hash(problem.plan);
      });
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
