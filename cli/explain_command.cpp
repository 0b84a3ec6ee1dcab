#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/number_text.hpp"
#include "ocltune/cli/training_options.hpp"
#include "ocltune/models/explanation.hpp"

namespace ocltune::cli {
namespace {

/// Below this share, a parameter's values are not worth a line.
constexpr double least_share_shown = 0.005;

std::string or_all(const std::string& condition) { return condition.empty() ? "All" : condition; }

void print_explanation(const Explanation& explanation, const std::string& unit) {
  std::size_t width = 0;
  for (const Importance& one : explanation.importances) width = std::max(width, one.name.size());
  if (width > 0) {
    fmt::print("\nShare of the variation, with interactions and alone:\n");
  }
  for (const Importance& one : explanation.importances) {
    fmt::print("  {:<{}}  {:>7}  {:>7}\n", one.name, width, percent_text(one.share),
               percent_text(one.own_share));
  }
  if (!explanation.interactions.empty()) fmt::print("\nStrongest interactions:\n");
  for (const auto& [first, second, share] : explanation.interactions) {
    fmt::print("  {} × {}: {}\n", first, second, percent_text(share));
  }
  for (const Importance& one : explanation.importances) {
    if (one.share < least_share_shown) break;
    if (&one == &explanation.importances.front()) fmt::print("\nTypical for each value:\n");
    std::vector<std::string> effects;
    for (const auto& [value, cost] : one.effects) {
      effects.push_back(value.text() + " → " + rounded_text(cost));
    }
    fmt::print("  {:<{}}  {}{}\n", one.name, width, fmt::join(effects, ", "), unit);
  }
  if (!explanation.rules.empty()) fmt::print("\nRules, with the range of 80 % of their rows:\n");
  for (const auto& [condition, rows, costs] : explanation.rules) {
    fmt::print("  {}: {}{}{}{} ({} rows)\n", or_all(condition), rounded_text(costs.low),
               costs.low < 0 ? " to " : "–", rounded_text(costs.high), unit, rows);
  }
}

void print_failures(const std::vector<FailureRule>& failures) {
  if (!failures.empty()) fmt::print("\nFailures:\n");
  for (const auto& [condition, rows, failed, commonest] : failures) {
    fmt::print("  {}: {} of {} fail, mostly as {}\n", or_all(condition), failed, rows,
               status_name(commonest));
  }
}

void add_json(JsonOutput& json, const Explanation& explanation,
              const std::vector<FailureRule>& failure_rules) {
  JsonOutput parameters = JsonOutput::array();
  for (const Importance& one : explanation.importances) {
    JsonOutput effects = JsonOutput::array();
    for (const auto& [value, cost] : one.effects) {
      effects.push(JsonOutput().set("value", value).set("typical_ms", cost));
    }
    JsonOutput entry;
    entry.set("name", one.name).set("share", one.share).set("own_share", one.own_share);
    parameters.push(entry.set("effects", effects));
  }
  JsonOutput interactions = JsonOutput::array();
  for (const auto& [first, second, share] : explanation.interactions) {
    interactions.push(
        JsonOutput().set("parameters", std::vector{first, second}).set("share", share));
  }
  JsonOutput rules = JsonOutput::array();
  for (const auto& [condition, rows, costs] : explanation.rules) {
    JsonOutput entry;
    entry.set("condition", condition).set("rows", rows).set("median_ms", costs.cost);
    rules.push(entry.set("low_ms", costs.low).set("high_ms", costs.high));
  }
  JsonOutput failures = JsonOutput::array();
  for (const auto& [condition, rows, failed, commonest] : failure_rules) {
    JsonOutput entry;
    entry.set("condition", condition).set("rows", rows).set("failed", failed);
    failures.push(entry.set("status", status_name(commonest)));
  }
  json.set("parameters", parameters).set("interactions", interactions);
  json.set("rules", rules).set("failures", failures);
}

class ExplainCommand : public Command {
  void declare(Arguments& arguments) override {
    options_.declare_source(arguments);
    arguments.example("ocltune explain examples/transpose/transpose.json");
  }

  int run() override {
    const auto [subject, data] = options_.read();
    std::optional<CostModel> model;
    if (std::ranges::any_of(data.rows, &Dataset::Row::has_cost)) {
      model.emplace(fit_cost_model(data, options_.seed));
    }
    const FittedModel* fitted = model ? &model->fitted() : nullptr;
    const Explanation explanation = model ? explain(*model, options_.seed) : Explanation();
    const std::vector<FailureRule> failures = explain_failures(data);
    if (options_.json) {
      JsonOutput json = training_json(subject, data, fitted);
      add_json(json, explanation, failures);
      print_json(json);
    } else {
      print_training_summary(subject, data, fitted);
      print_explanation(explanation, subject.objective ? "" : " ms");
      print_failures(failures);
    }
    return model ? exit_done : exit_no_result;
  }

  TrainingOptions options_;
};

}  // namespace

CommandEntry explain_command() {
  return {"explain", "Show which parameters matter, and how", create<ExplainCommand>};
}

}  // namespace ocltune::cli
