#include <algorithm>
#include <map>

#include "ocltune/analysis/report/plot.hpp"
#include "ocltune/analysis/report/sections.hpp"
#include "ocltune/base/number_text.hpp"
#include "ocltune/search/sweep.hpp"

namespace ocltune::report {
namespace {

/// As many as charts.css has inks for.
constexpr std::size_t most_inks = 6;
constexpr std::size_t most_plots = 4;

/// How a winner is marked.
struct Mark {
  std::string label;
  std::string style;
};

/// The winners are numbered, with the one that serves the most shapes first.
std::vector<Mark> marks_of(const std::vector<BestEntry>& bests) {
  std::vector<Config> winners;
  std::map<Config, int> counts;
  for (const BestEntry& best : bests) {
    if (best.config != best.default_config && counts[best.config]++ == 0)
      winners.push_back(best.config);
  }
  std::ranges::stable_sort(winners, std::greater(),
                           [&](const Config& config) { return counts.at(config); });
  std::vector<Mark> marks;
  for (const BestEntry& best : bests) {
    const std::size_t place = std::ranges::find(winners, best.config) - winners.begin();
    marks.push_back(best.config == best.default_config
                        ? Mark{"default", "default"}
                        : Mark{fmt::format("winner {}", place + 1),
                               place < most_inks ? fmt::format("kept{}", place) : "trial"});
  }
  return marks;
}

Html speedup_plot(const std::vector<BestEntry>& bests, const std::vector<Mark>& marks,
                  const std::string& size) {
  std::map<std::pair<std::string, std::string>, std::vector<Spot>> series;
  std::vector<Spot> all;
  for (std::size_t index = 0; index < bests.size(); ++index) {
    if (!bests[index].speedup) continue;
    const auto& [label, style] = marks[index];
    all.push_back({bests[index].plan.sizes.at(size).number(), bests[index].speedup->value});
    series[{style, style == "trial" ? "other winners" : label}].push_back(all.back());
  }
  if (all.empty()) return {};
  const auto [left, right] = std::ranges::minmax(all, {}, &Spot::x);
  const auto [low, high] = std::ranges::minmax(all, {}, &Spot::y);
  const Axis across = Axis::around(size, left.x, right.x);
  Plot plot(across, Axis::around("speedup", std::min(low.y, 1.0), std::max(high.y, 1.0)));
  plot.line("guide", {{across.low(), 1}, {across.high(), 1}});
  for (const auto& [mark, spots] : series) plot.dots(mark.first, spots, mark.second);
  return plot.draw("Speedup against " + size);
}

Html shapes_table(const std::vector<BestEntry>& bests, const std::vector<Mark>& marks,
                  const std::vector<std::string>& sizes) {
  Html head;
  for (const std::string& size : sizes) head += html("<th>{}</th>", size);
  Html rows;
  for (std::size_t index = 0; index < bests.size(); ++index) {
    const BestEntry& best = bests[index];
    Html cells;
    for (const std::string& size : sizes)
      cells += html("<td>{}</td>", best.plan.sizes.at(size).text());
    const std::string serves = !best.serves           ? ""
                               : best.serves->empty() ? "all sizes"
                                                      : condition_text(*best.serves);
    rows +=
        html(R"(<tr>{}<td>{}</td><td>{}</td><td class="words"><span class="badge {}">{}</span>)"
             R"(<code>{}</code></td><td class="words">{}</td></tr>)",
             cells, time_text(best.time_ms),
             best.speedup && best.config != best.default_config ? speedup_text(*best.speedup) : "–",
             marks[index].style, marks[index].label, to_text(best.config), serves);
  }
  return html(R"(<div class="scrolls"><table><thead><tr>{}<th>time</th><th>speedup</th>)"
              R"(<th class="words">configuration</th><th class="words">case of the rule</th></tr>)"
              "</thead><tbody>{}</tbody></table></div>",
              head, rows);
}

}  // namespace

Html sizes_section(const Report& report) {
  const std::vector<BestEntry>& bests = report.bests_by_size;
  if (bests.size() < 2) return {};
  std::vector<Scope> all(bests.size());
  std::ranges::transform(bests, all.begin(), [](const BestEntry& best) { return best.plan.sizes; });
  const std::vector<std::string> sizes = varying_sizes(all);
  const std::vector<Mark> marks = marks_of(bests);
  Html body;
  for (std::size_t index = 0; index < std::min(sizes.size(), most_plots); ++index) {
    body += speedup_plot(bests, marks, sizes[index]);
  }
  body += shapes_table(bests, marks, sizes);
  return card("sizes", "Winner and speedup against size",
              fmt::format("The stored best at each of {} shapes, against the default there. The "
                          "rest of this page is about {}.",
                          count_text(bests.size()), to_text(report.sizes)),
              body);
}

}  // namespace ocltune::report
