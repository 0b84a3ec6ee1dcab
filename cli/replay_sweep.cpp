#include "ocltune/cli/replay_sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ocltune::cli {

JsonOutput sweep_replay_json(const std::vector<SweepReplayRun>& runs) {
  JsonOutput repeats = JsonOutput::array();
  for (const SweepReplayRun& run : runs) {
    JsonOutput rule = JsonOutput::array();
    for (const auto& [condition, config] : run.rule) {
      rule.push(JsonOutput().set("when", condition).set("config", config));
    }
    JsonOutput choices = JsonOutput::array();
    for (const ShapeChoice& choice : run.choices) {
      JsonOutput json;
      json.set("sizes", choice.sizes).set("config", choice.config);
      choices.push(json.set("score", choice.score).set("withheld", choice.was_withheld));
    }
    repeats.push(JsonOutput().set("rows", run.rows).set("rule", rule).set("choices", choices));
  }
  JsonOutput json;
  json.set("score", mean_score(runs, false)).set("withheld_score", mean_score(runs, true));
  return json.set("runs", repeats);
}

void print_sweep_replay(const std::vector<SweepReplayRun>& runs) {
  const SweepReplayRun& last = runs.back();
  if (last.rule.empty()) return fmt::print("None of {} trials was valid.\n", last.rows.size());
  std::size_t width = 0;
  for (const auto& entry : last.rule) width = std::max(width, entry.first.size());
  fmt::print("The rule after {} trials, for {} shapes:\n", last.rows.size(), last.choices.size());
  for (const auto& [condition, config] : last.rule) {
    fmt::print("  {:<{}}  {}\n", condition, width, to_text(config));
  }
  fmt::print("\nScore     {:.3f}\n", mean_score(runs, false).value_or(0));
  if (const auto withheld = mean_score(runs, true)) fmt::print("Withheld  {:.3f}\n", *withheld);
  fmt::print(
      "\nA score is each shape's fastest time over the time of its configuration, averaged over\n"
      "the shapes (repeats: {}).\n",
      runs.size());
}

}  // namespace ocltune::cli
