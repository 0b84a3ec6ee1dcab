#include "ocltune/cli/sweep_summary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ocltune/cli/number_text.hpp"
#include "ocltune/cli/text_table.hpp"
#include "ocltune/search/sweep.hpp"

namespace ocltune::cli {
namespace {

std::string speedup_cell(const BestEntry& best) {
  if (best.config == best.default_config) return "none: it is the default";
  if (best.speedup) return speedup_text(*best.speedup);
  return best.default_time_ms ? "not confirmed" : "";
}

void print_shapes(const SweepResult& sweep) {
  std::vector<Scope> all;
  for (const SweptShape& swept : sweep.shapes) all.push_back(swept.shape.sizes);
  const std::vector<std::string> names = varying_sizes(all);
  std::vector<std::string> headings;
  for (const std::string& name : names) headings.push_back(">" + name);
  headings.insert(headings.end(), {">case", ">time", ">default", "speedup"});
  TextTable table(headings);
  for (const auto& [shape, best, skipped] : sweep.shapes) {
    std::vector<std::string> row;
    for (const std::string& name : names) row.push_back(shape.sizes.at(name).text());
    if (best) {
      const auto served = std::ranges::find(sweep.rule, best->serves, &RuleCase::serves);
      row.insert(row.end(),
                 {std::to_string(served - sweep.rule.begin() + 1), time_text(best->time_ms),
                  best->default_time_ms ? time_text(*best->default_time_ms) : "failed",
                  speedup_cell(*best)});
    } else {
      row.insert(row.end(), {"", "", "", "no configuration has passed"});
    }
    table.add(std::move(row));
  }
  fmt::print("{}", table.text());
}

}  // namespace

void print_rule(const std::vector<RuleCase>& rule) {
  TextTable table({">case", "sizes", "configuration"});
  for (const RuleCase& one : rule) {
    table.add({std::to_string(&one - rule.data() + 1),
               one.serves.empty() ? "all" : condition_text(one.serves),
               one.is_default ? "the default" : to_text(one.config)});
  }
  fmt::print("{}", table.text());
}

void print_sweep(const SweepResult& sweep) {
  fmt::print("\n");
  print_rule(sweep.rule);
  fmt::print("\n");
  print_shapes(sweep);
  fmt::print("\n");
  if (const std::optional<double> mean = mean_speedup(sweep)) {
    fmt::print("Speedup   {}x over the default, as a weighted geometric mean\n",
               rounded_text(*mean));
  }
}

}  // namespace ocltune::cli
