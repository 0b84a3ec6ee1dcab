#pragma once

#include <doctest/doctest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "ocltune/base/child.hpp"
#include "support/paths.hpp"
#include "support/run_ocltune.hpp"

namespace ocltune::testing {

using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

/// A workspace in which the test program runs, and is captured into the folder "tuned".
class ProgramWorkspace : public Workspace {
 public:
  ProgramWorkspace() { write("headers/amount.h", "int amount(int step) { return step + 1; }\n"); }

  static Words program(const Words& scene) { return Words{build_path("tests/scenes")} + scene; }

  /// What the program prints without ocltune.
  std::string plain_output(const Words& scene) const {
    const ProgramResult result = run_program(program(scene), path());
    REQUIRE_MESSAGE(result.wait_status == 0, result.errors);
    return result.output;
  }

  Outcome capture(const Words& scene, const Words& options = {}) const {
    const Outcome outcome =
        ocltune(Words{"capture", "-o", "tuned"} + options + Words{"--"} + program(scene));
    REQUIRE_MESSAGE(outcome.status == 0, outcome.errors);
    return outcome;
  }

  std::string text_of(const std::string& file) const { return read_text(path(file), mebibyte); }

  nlohmann::json problem(const std::string& stem) const {
    return nlohmann::json::parse(text_of("tuned/" + stem + ".json"), nullptr, true, true);
  }

  /// Replaces the first `old` in the file.
  void edit(const std::string& file, const std::string& old, const std::string& fresh) const {
    std::string text = text_of(file);
    REQUIRE_MESSAGE(text.find(old) != std::string::npos, text);
    write(file, text.replace(text.find(old), old.size(), fresh));
  }

  std::size_t count_files(const std::string& folder, const std::string& extension) const {
    std::size_t count = 0;
    for (const std::filesystem::path& file : std::filesystem::directory_iterator(path(folder))) {
      if (file.extension() == extension) ++count;
    }
    return count;
  }
};

}  // namespace ocltune::testing
