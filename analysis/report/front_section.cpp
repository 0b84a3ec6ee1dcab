#include <algorithm>

#include "ocltune/analysis/report/plot.hpp"
#include "ocltune/analysis/report/sections.hpp"
#include "ocltune/base/number_text.hpp"

namespace ocltune::report {
namespace {

constexpr std::size_t most_charts = 6;

bool is_knee(const Report& report, const FrontMember& member) {
  return member.config == report.winner->config;
}

Html chart(const Report& report, std::size_t across, std::size_t up) {
  std::vector<Spot> members;
  std::vector<Spot> trials;
  std::vector<Spot> beyond;
  for (const FrontMember& member : report.front.members)
    members.push_back({member.scores[across], member.scores[up]});
  std::vector<Spot> all = members;
  for (const std::optional<Scores>& scores : report.scores) {
    if (!scores || scores->values.size() != report.front.objectives.size()) continue;
    all.push_back({scores->values[across], scores->values[up]});
    (scores->meets_requirements ? trials : beyond).push_back(all.back());
  }
  const auto axis = [&](std::size_t objective, double Spot::*part) {
    const auto [least, most] = std::ranges::minmax(all, {}, part);
    return Axis::around(report.front.objectives[objective], least.*part, most.*part);
  };
  Plot plot(axis(across, &Spot::x), axis(up, &Spot::y));
  plot.dots("trial", trials, "trial");
  plot.dots("bound", beyond, "breaks a requirement");
  // With more objectives, the members form no line in any two.
  if (report.front.objectives.size() == 2) plot.line("main", members);
  plot.dots("main", members, "front");
  for (std::size_t index = 0; index < members.size(); ++index) {
    if (is_knee(report, report.front.members[index])) plot.ring("winner", members[index], "knee");
  }
  return plot.draw(report.front.objectives[up] + " against " + report.front.objectives[across]);
}

Html members_table(const Report& report) {
  Html head = html("<th></th>");
  for (const std::string& objective : report.front.objectives)
    head += html("<th>{}</th>", objective);
  for (const auto& parameter : report.front.members.front().config)
    head += html("<th>{}</th>", parameter.first);
  Html rows;
  for (const FrontMember& member : report.front.members) {
    const char* name = is_knee(report, member) ? "knee" : "";
    Html cells = html("<td>{}</td>", name);
    for (const double score : member.scores)
      cells += html("<td><b>{}</b></td>", rounded_text(score));
    for (const auto& parameter : member.config)
      cells += html("<td>{}</td>", parameter.second.text());
    rows += html(R"(<tr class="{}">{}</tr>)", name, cells);
  }
  return html(
      R"(<div class="scrolls"><table><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>)",
      head, rows);
}

}  // namespace

Html front_section(const Report& report) {
  if (report.front.members.empty() || !report.winner) return {};
  Html charts;
  std::size_t count = 0;
  for (std::size_t across = 0; across < report.front.objectives.size(); ++across) {
    for (std::size_t up = across + 1; up < report.front.objectives.size(); ++up) {
      if (++count <= most_charts) charts += chart(report, across, up);
    }
  }
  return card("front", "Pareto front",
              fmt::format("Configurations that no other beat in every objective: {}. Lower is "
                          "better, and the knee is the winner.",
                          count_text(report.front.members.size())),
              html(R"(<div class="charts">{}</div>{})", charts, members_table(report)));
}

}  // namespace ocltune::report
