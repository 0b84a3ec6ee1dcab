#include "support/run_ocltune.hpp"

#include <doctest/doctest.h>
#include <sys/wait.h>

#include "ocltune/base/child.hpp"
#include "support/paths.hpp"

namespace ocltune::testing {

nlohmann::json Outcome::json() const {
  INFO(errors);
  return nlohmann::json::parse(output);
}

std::vector<std::string> Workspace::command(const std::vector<std::string>& arguments,
                                            const std::vector<std::string>& environment) const {
  std::vector<std::string> line = {"env", "OCLTUNE_STORE=" + store()};
  line.insert(line.end(), environment.begin(), environment.end());
  line.emplace_back(build_path("ocltune"));
  line.insert(line.end(), arguments.begin(), arguments.end());
  return line;
}

Outcome Workspace::ocltune(const std::vector<std::string>& arguments,
                           const std::vector<std::string>& environment) const {
  const ProgramResult result = run_program(command(arguments, environment), path("."));
  const int status = WIFEXITED(result.wait_status) ? WEXITSTATUS(result.wait_status)
                                                   : -WTERMSIG(result.wait_status);
  return {status, result.output, result.errors};
}

nlohmann::json Workspace::result(std::vector<std::string> arguments,
                                 const std::vector<std::string>& environment) const {
  arguments.emplace_back("--json");
  const Outcome outcome = ocltune(arguments, environment);
  INFO(outcome.errors);
  REQUIRE(outcome.status == 0);
  return outcome.json();
}

std::string example(const std::string& name) { return source_path("examples/" + name); }

}  // namespace ocltune::testing
