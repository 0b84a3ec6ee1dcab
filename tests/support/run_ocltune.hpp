#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "ocltune/base/files.hpp"

namespace ocltune::testing {

struct Outcome {
  /// The exit status, or minus the signal.
  int status = 0;
  std::string output;
  std::string errors;

  nlohmann::json json() const;
  bool says(std::string_view words) const {
    return (output + errors).find(words) != std::string::npos;
  }
};

/// A user's folder, with a store of its own, in which the real program runs.
class Workspace : public TemporaryFolder {
 public:
  std::string store() const { return path("store.db"); }
  /// The whole command line. `environment` holds NAME=VALUE.
  std::vector<std::string> command(const std::vector<std::string>& arguments,
                                   const std::vector<std::string>& environment = {}) const;
  Outcome ocltune(const std::vector<std::string>& arguments,
                  const std::vector<std::string>& environment = {}) const;
  /// Adds --json, and requires success.
  nlohmann::json result(std::vector<std::string> arguments,
                        const std::vector<std::string>& environment = {}) const;
};

/// The path of a file under examples/.
std::string example(const std::string& name);

}  // namespace ocltune::testing
