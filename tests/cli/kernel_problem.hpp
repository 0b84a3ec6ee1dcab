#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <map>

#include "support/paths.hpp"
#include "support/run_ocltune.hpp"

namespace ocltune::testing {

/// Debian's packages install for this one, which need not be first on the PATH.
inline const std::string debian_python = "/usr/bin/python3";

inline void check_says(const Outcome& outcome, int status, const std::vector<std::string>& words) {
  INFO(outcome.output, outcome.errors);
  CHECK(outcome.status == status);
  for (const std::string& word : words) CHECK_MESSAGE(outcome.says(word), word);
}

/// A problem file for tests/cli/kernels/applications.cl, which all its cases build only once.
class KernelProblem : public Workspace {
 public:
  explicit KernelProblem(const char* text) : json(nlohmann::json::parse(text)) {
    json["source"] = source_path("tests/cli/kernels/applications.cl");
  }

  /// The subcommand, then its options.
  Outcome call(std::vector<std::string> arguments) const {
    write("problem.json", json.dump());
    arguments.insert(arguments.begin() + 1, "problem.json");
    return ocltune(arguments);
  }

  nlohmann::json tune_all(std::vector<std::string> options = {}) const {
    options.insert(options.begin(), {"tune", "--strategy=exhaustive", "--workers=1", "--json"});
    const Outcome outcome = call(options);
    INFO(outcome.errors);
    REQUIRE(outcome.status == 0);
    return outcome.json();
  }

  /// For each value of a parameter, the status of every trial that has it.
  void check_statuses(const std::string& parameter, const std::map<int, std::string>& expected,
                      const std::vector<std::string>& options = {}) const {
    const nlohmann::json result = tune_all(options);
    std::map<int, std::string> found;
    for (const nlohmann::json& trial : result["trials"]) {
      INFO(trial.dump());
      const int value = trial["config"][parameter];
      // A trial is checked before it is judged slow.
      found[value] = trial["status"] == "too_slow" ? "ok" : trial["status"];
      CHECK(found[value] == expected.at(value));
    }
    CHECK(found.size() == expected.size());
  }

  void check_refused(const std::vector<std::string>& words) const {
    const Outcome outcome = call({"tune", "--budget=2", "--workers=1"});
    check_says(outcome, 2, words);
    CHECK(outcome.says("problem.json"));
    CHECK_FALSE(std::filesystem::exists(store()));
  }

  nlohmann::json json;
};

}  // namespace ocltune::testing
