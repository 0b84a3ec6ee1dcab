#include <fmt/format.h>

#include <algorithm>

#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/number_text.hpp"
#include "ocltune/cli/worker_options.hpp"
#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/tuner/results/result_json.hpp"
#include "ocltune/tuner/tuning/check.hpp"

namespace ocltune::cli {
namespace {

class CheckCommand : public Command {
  void declare(Arguments& arguments) override {
    options_.declare(arguments);
    arguments.add("--bests", file_, "An exported file to check, in place of the store");
    arguments.choice("--accept", accepted_, matches_, "The loosest match that counts as current");
    worker_.declare(arguments);
    arguments.example("ocltune check examples/transpose/transpose.json --bests bests.json");
  }

  int run() override {
    const Problem problem = options_.open();
    const auto accepted = std::ranges::find(matches_, accepted_) - matches_.begin();
    const CheckResult result =
        check_best(problem, file_ ? read_bests_file(*file_) : stored_bests(problem),
                   {worker_.pool_settings(options_), static_cast<Match>(accepted), options_.seed});
    const Choice& choice = result.choice;
    const bool passed = result.failure.empty();
    if (options_.json) {
      JsonOutput json;
      json.set("passed", passed).set("reason", passed ? nullptr : JsonOutput(result.failure));
      json.set("config", choice.config).set("match", match_name(choice.match));
      json.set("speedup", result.speedup ? speedup_json(*result.speedup) : nullptr);
      print_json(json.set("from", choice.entry ? entry_json(*choice.entry) : nullptr));
    } else if (passed) {
      fmt::print("Passed    {} is current and right\n", to_text(choice.config));
      if (result.speedup) fmt::print("Speedup   {}\n", speedup_text(*result.speedup));
    } else {
      fmt::print("Failed    {}\n", result.failure);
    }
    return passed ? exit_done : exit_no_result;
  }

  std::vector<BestEntry> stored_bests(const Problem& problem) const {
    Store store(options_.store_path());
    return known_bests(problem, store);
  }

  const std::vector<std::string> matches_ = {
      match_name(Match::exact), match_name(Match::other_size), match_name(Match::other_driver),
      match_name(Match::similar_device)};
  ProblemOptions options_;
  WorkerOptions worker_;
  std::optional<std::string> file_;
  std::string accepted_ = "exact";
};

}  // namespace

CommandEntry check_command() {
  return {"check", "Is the stored best still current, right and fast?", create<CheckCommand>};
}

}  // namespace ocltune::cli
