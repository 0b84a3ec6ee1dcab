#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <map>

#include "ocltune/store/store.hpp"
#include "support/run_ocltune.hpp"

namespace ocltune::testing {

/// A command problem that is fastest at X=5, and a launcher script that tells it the WORKER's
/// number and the RELAY's process. Each run appends "WORKER X" to the file `runs`.
class LaunchedCommand : public Workspace {
 public:
  /// Each script's lines go before its usual ones.
  LaunchedCommand(const std::string& launcher_lines, const std::string& command_lines) {
    write("launch.sh", "export WORKER=$1 RELAY=$$; shift\n" + launcher_lines + "\nexec \"$@\"\n");
    write("run.sh", "X=$1; echo $WORKER $X >> runs\n" + command_lines +
                        "\necho $((10 + (X - 5) * (X - 5)))\n");
    write("problem.json", R"json({"parameters": {"X": "range(12)"}, "default": {"X": 0},
                              "command": ["sh", "run.sh", "{X}"]})json");
  }

  Outcome tune(int workers, std::vector<std::string> options = {"--json"}) const {
    options.insert(options.begin(), {"tune", "problem.json", "--launcher", "sh launch.sh %w",
                                     "--workers", std::to_string(workers)});
    return ocltune(options);
  }

  /// The result and the store hold each X once, with its true time unless `failures` names it.
  nlohmann::json check_complete(const Outcome& outcome,
                                const std::map<int, Status>& failures = {}) const {
    INFO(outcome.errors);
    REQUIRE(outcome.status == 0);
    const nlohmann::json result = outcome.json();
    CHECK(result["best"]["config"]["X"] == 5);
    CHECK(result["trials"].size() == 12);
    Store stored(store());
    const std::vector<Trial> trials = stored.trials(stored.studies("problem").at(0));
    CHECK(trials.size() == 12);
    for (const Trial& trial : trials) {
      const auto x = static_cast<int>(trial.config.at("X").integer());
      INFO(x, " ", trial.detail);
      CHECK(trial.status == (failures.contains(x) ? failures.at(x) : Status::ok));
      if (trial.time_ms)
        CHECK(*trial.time_ms == doctest::Approx(10 + (x - 5) * (x - 5)).epsilon(0.01));
    }
    return result;
  }
};

inline std::size_t occurrences(const std::string& text, const std::string& words) {
  std::size_t count = 0;
  for (auto at = text.find(words); at != std::string::npos; at = text.find(words, at + 1)) ++count;
  return count;
}

}  // namespace ocltune::testing
