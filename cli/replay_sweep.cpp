#include "ocltune/cli/replay_sweep.hpp"

#include <fmt/format.h>

#include "ocltune/cli/sweep_summary.hpp"
#include "ocltune/tuner/results/result_json.hpp"

namespace ocltune::cli {

JsonOutput sweep_replay_json(const std::vector<SweepReplayRun>& runs) {
  JsonOutput repeats = JsonOutput::array();
  for (const SweepReplayRun& run : runs) {
    JsonOutput choices = JsonOutput::array();
    for (const ShapeChoice& choice : run.choices) {
      JsonOutput json;
      json.set("sizes", choice.sizes).set("config", choice.config);
      choices.push(json.set("score", choice.score).set("withheld", choice.was_withheld));
    }
    repeats.push(JsonOutput()
                     .set("rows", run.rows)
                     .set("rule", rule_json(run.rule))
                     .set("choices", choices));
  }
  JsonOutput json;
  json.set("score", mean_score(runs, false)).set("withheld_score", mean_score(runs, true));
  return json.set("runs", repeats);
}

void print_sweep_replay(const std::vector<SweepReplayRun>& runs) {
  const SweepReplayRun& last = runs.back();
  if (last.rule.empty()) return fmt::print("None of {} trials was valid.\n", last.rows.size());
  fmt::print("The rule after {} trials, for {} shapes:\n", last.rows.size(), last.choices.size());
  print_rule(last.rule);
  fmt::print("\nScore     {:.3f}\n", mean_score(runs, false).value_or(0));
  if (const auto withheld = mean_score(runs, true)) fmt::print("Withheld  {:.3f}\n", *withheld);
  fmt::print(
      "\nA score is each shape's fastest time over the time of its configuration, averaged over\n"
      "the shapes (repeats: {}).\n",
      runs.size());
}

}  // namespace ocltune::cli
