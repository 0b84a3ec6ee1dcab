#include "ocltune/cli/front_output.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ocltune/base/number_text.hpp"
#include "ocltune/cli/text_table.hpp"
#include "ocltune/problem/goal.hpp"
#include "ocltune/problem/objective.hpp"
#include "ocltune/search/front/pareto.hpp"

namespace ocltune::cli {
namespace {

/// Beyond this, a member's parameters would fill several lines.
constexpr std::size_t most_letters = 120;
constexpr std::size_t most_rows = 25;

}  // namespace

void print_front(const Front& front, const Config& knee) {
  std::vector<std::string> headings = {""};
  for (const std::string& objective : front.objectives) headings.push_back(">" + objective);
  headings.emplace_back();
  TextTable table(headings);
  const std::vector<FrontMember>& members = front.members;
  const std::size_t stride = (members.size() - 1) / most_rows + 1;
  std::size_t shown = 0;
  for (std::size_t index = 0; index < members.size(); ++index) {
    const FrontMember& member = members[index];
    if (index % stride != 0 && index + 1 < members.size() && member.config != knee) continue;
    std::vector<std::string> row = {member.config == knee ? "  knee" : ""};
    for (const double score : member.scores) row.push_back(rounded_text(score));
    Config varied = member.config;
    std::erase_if(varied, [&](const auto& parameter) {
      return members.size() > 1 && std::ranges::all_of(members, [&](const FrontMember& other) {
               return other.config.at(parameter.first) == parameter.second;
             });
    });
    std::string text = to_text(varied);
    if (text.size() > most_letters)
      text = text.substr(0, text.rfind(' ', most_letters / 2)) + " ...";
    row.push_back(text + (member.failed_sizes.empty()
                              ? ""
                              : "  (wrong at " + to_text(member.failed_sizes.front()) + ")"));
    table.add(std::move(row));
    ++shown;
  }
  fmt::print("{}", table.text());
  if (shown < members.size())
    fmt::print("  and {} between these, which --json lists\n", members.size() - shown);
}

bool explain_unmet_requirement(const Problem& problem, const TuneResult& result) {
  if (problem.requirements.empty() || result.best) return false;
  const Objective objective(problem, constants_of(problem.plan.sizes, result.device));
  const Trial* nearest = nullptr;
  double least = 0;
  for (const Trial& trial : result.trials) {
    const std::optional<Scores> scores = objective.all_scores(trial);
    if (!scores || (nearest != nullptr && std::ranges::max(scores->excesses) >= least)) continue;
    nearest = &trial;
    least = std::ranges::max(scores->excesses);
  }
  if (nearest == nullptr) return false;
  Scope measured = nearest->metrics;
  measured.emplace("time_ms", *nearest->time_ms);
  fmt::print(stderr,
             "ocltune: no configuration was confirmed to meet {}. The nearest ({}) gave {}\n",
             requirement_text(problem), to_text(nearest->config), to_text(measured));
  return true;
}

ReplayedFront replayed_front(const Recording& recording, const RowScores& scores,
                             const std::vector<std::string>& objectives,
                             std::vector<std::size_t> rows) {
  ReplayedFront found{std::move(rows), {objectives}};
  if (objectives.empty()) found.front.objectives = {recording.objective.value_or("time_ms")};
  ScoreRows values;
  for (const std::size_t row : found.rows) {
    values.push_back(scores[row]->values);
    found.front.members.push_back(
        {.config = recording.space.config(recording.rows[row].point), .scores = values.back()});
  }
  if (!values.empty()) found.knee = knee_of(values);
  return found;
}

JsonOutput& add_front(JsonOutput& json, const ReplayedFront& found) {
  return json.set("front", found.rows)
      .set("knee", found.rows.empty() ? JsonOutput(nullptr) : found.rows[found.knee]);
}

}  // namespace ocltune::cli
