#pragma once

#include <functional>

#include "capture/program_workspace.hpp"
#include "ocltune/device/devices.hpp"
#include "ocltune/draft/variants.hpp"
#include "ocltune/problem/problem_file.hpp"
#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/store/deploy/known_bests.hpp"

namespace ocltune::testing {

/// Which configuration is fastest is a matter of timing, so these tests name the winner themselves.
class ExecWorkspace : public ProgramWorkspace {
 public:
  /// `shape` is the position of one of the problem's shapes.
  BestEntry winner(const Config& changes, const std::string& stem, std::size_t shape = 0) const {
    Problem captured = read_problem_file(path("tuned/" + stem + ".json"));
    if (changes.contains("REWRITE")) captured = with_variants(captured, "").problem;
    if (shape > 0) captured.plan.sizes = captured.shapes.at(shape).sizes;
    const DeviceInfo device = select_device("").info;
    BestEntry entry = blank_entry(captured, device);
    entry.config = entry.default_config = default_config(
        captured.plan, open_space(captured, device), constants_of(captured.plan.sizes, device));
    for (const auto& [name, value] : changes) entry.config.at(name) = value;
    entry.time_ms = 1;
    entry.default_time_ms = 2;
    entry.speedup = {2, 1.5, 2.5};
    entry.checked_sizes = captured.check_sizes;
    entry.measured_at = "2030-01-01T00:00:00Z";
    return entry;
  }

  void set_winner(const Config& changes, const std::function<void(BestEntry&)>& alter = {},
                  const std::string& stem = "advance-64") const {
    BestEntry entry = winner(changes, stem);
    if (alter) alter(entry);
    write("bests.json", bests_file_text({entry}));
  }

  /// This winner adds 1 to each of the 64 numbers, so the program's sum shows how often it ran.
  void set_biased_winner(const std::function<void(BestEntry&)>& alter = {}) const {
    if (text_of("tuned/advance-64.json").find("// \"BIAS\"") != std::string::npos) {
      edit("tuned/advance-64.json", "// \"BIAS\": [0]", "\"BIAS\": [0, 1]");
    }
    set_winner({{"BIAS", 1}}, alter);
  }

  Outcome exec(const Words& scene) const {
    const Outcome outcome =
        ocltune(Words{"exec", "--verbose", "--bests", "bests.json", "--"} + program(scene));
    REQUIRE_MESSAGE(outcome.status == 0, outcome.errors);
    return outcome;
  }

  long long biased_launches(const Words& scene) const {
    return (std::stoll(exec(scene).output) - std::stoll(plain_output(scene))) / 64;
  }
};

}  // namespace ocltune::testing
