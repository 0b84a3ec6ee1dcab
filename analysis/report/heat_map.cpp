#include <algorithm>
#include <cmath>

#include "ocltune/analysis/report/plot.hpp"
#include "ocltune/analysis/report/rows.hpp"
#include "ocltune/analysis/report/sections.hpp"
#include "ocltune/base/number_text.hpp"

namespace ocltune::report {
namespace {

constexpr std::size_t most_rows = 16;
constexpr std::size_t most_columns = 10;
constexpr std::size_t most_label_letters = 16;

/// One edge of the map: a parameter's tried values, with neighbours joined where there are many.
struct Side {
  /// Unset where only one parameter varies.
  std::optional<std::size_t> variable;
  std::string name;
  std::vector<std::string> labels = {""};
  std::vector<std::size_t> band_of_level;

  std::size_t band(const Dataset::Row& row) const {
    return variable ? band_of_level[level_of(row, *variable)] : 0;
  }
  std::size_t label_px() const {
    return letter_px * letter_count(std::ranges::max(labels, {}, letter_count));
  }
};

Side side_of(const Dataset& data, const std::string& name, std::size_t most_bands) {
  const std::size_t variable =
      std::ranges::find(data.variables, name, &Variable::name) - data.variables.begin();
  const std::vector<Value>& values = data.variables[variable].values;
  std::vector<bool> is_tried(values.size());
  for (const Dataset::Row& row : data.rows) is_tried[level_of(row, variable)] = true;
  std::vector<std::size_t> tried;
  for (std::size_t level = 0; level < values.size(); ++level) {
    if (is_tried[level]) tried.push_back(level);
  }
  Side side{variable, name, {}, std::vector<std::size_t>(values.size())};
  const std::size_t width = (tried.size() + most_bands - 1) / most_bands;
  for (std::size_t first = 0; first < tried.size(); first += width) {
    const std::size_t last = std::min(first + width, tried.size()) - 1;
    for (std::size_t at = first; at <= last; ++at) side.band_of_level[tried[at]] = first / width;
    const std::string end = last > first ? "–" + values[tried[last]].text() : "";
    side.labels.push_back(clipped(values[tried[first]].text() + end, most_label_letters));
  }
  return side;
}

struct Cell {
  std::size_t trials = 0;
  std::optional<double> best;
  bool has_slow_trial = false;
  bool holds_winner = false;

  std::string text() const {
    if (best) return rounded_text(*best);
    return trials == 0 ? "" : (has_slow_trial ? "slow" : "✕");
  }
};

std::vector<Cell> cells_of(const Report& report, const Side& down, const Side& across) {
  std::vector<Cell> cells(down.labels.size() * across.labels.size());
  const auto cell_of = [&](const Dataset::Row& row) -> Cell& {
    return cells[down.band(row) * across.labels.size() + across.band(row)];
  };
  for (const Dataset::Row& row : report.data.rows) {
    Cell& cell = cell_of(row);
    ++cell.trials;
    cell.has_slow_trial |= row.status == Status::too_slow;
    if (is_measured(row)) cell.best = std::min(cell.best.value_or(row.value), row.value);
  }
  if (report.winner && report.winner->row) {
    cell_of(report.data.rows[*report.winner->row]).holds_winner = true;
  }
  return cells;
}

/// A few rows are tall, and many are just tall enough for their text.
std::size_t height_px(const Side& down) {
  constexpr std::size_t margins_px = 34;
  const std::size_t rows = down.labels.size();
  return margins_px + std::clamp<std::size_t>(216, 21 * rows, 72 * rows);
}

Html draw_cells(const std::vector<Cell>& cells, const Side& down, const Side& across) {
  std::vector<double> bests;
  for (const Cell& cell : cells) {
    if (cell.best) bests.push_back(*cell.best);
  }
  const auto [least, most] = std::ranges::minmax(bests);
  const Axis shade = Axis::around("", least, most);
  const std::size_t columns = across.labels.size();
  const double width = 100.0 / static_cast<double>(columns);
  const double height = 100.0 / static_cast<double>(down.labels.size());
  Html marks;
  Html outline;
  for (std::size_t index = 0; index < cells.size(); ++index) {
    const Cell& cell = cells[index];
    const std::size_t row = index / columns;
    const std::size_t column = index % columns;
    const double x = width * static_cast<double>(column);
    const double y = height * static_cast<double>(row);
    const Html frame = html(R"(x="{:.2f}%" y="{:.2f}%" width="{:.2f}%" height="{:.2f}%" rx="4")", x,
                            y, width, height);
    const double strength =
        cell.best ? 0.14 + 0.86 * std::pow(1 - shade.place(*cell.best) / 100, 2) : 1;
    const char* style = !cell.best ? "vacant" : (strength > 0.78 ? "strong" : "");
    marks += html(R"(<g class="cell {}"><title>Trials: {}</title><rect {} fill-opacity="{:.2f}"/>)"
                  R"(<text x="{:.2f}%" y="{:.2f}%" dy=".35em">{}</text></g>)",
                  style, count_text(cell.trials), frame, strength, x + width / 2, y + height / 2,
                  cell.text());
    if (cell.holds_winner) outline = html(R"(<rect class="outline winner" {}/>)", frame);
    if (column == 0) {
      marks += html(R"(<text class="y" x="-8" y="{:.2f}%" dy=".35em">{}</text>)", y + height / 2,
                    down.labels[row]);
    }
    if (row == 0) {
      marks += html(R"(<text class="x" x="{:.2f}%" y="100%" dy="18">{}</text>)", x + width / 2,
                    across.labels[column]);
    }
  }
  return marks += outline;
}

}  // namespace

Html heat_map_section(const Report& report, const std::vector<Importance>& importances) {
  if (importances.empty()) return {};
  const Dataset& data = report.data;
  Side down = side_of(data, importances[0].name, most_rows);
  Side across;
  if (importances.size() > 1) {
    across = side_of(data, importances[1].name, most_rows);
    // A page has more room downwards.
    const auto need_px = [](const Side& side) {
      return side.labels.size() * (side.label_px() + 30);
    };
    if (need_px(across) > need_px(down)) std::swap(down, across);
    across = side_of(data, across.name, most_columns);
  }
  const std::vector<Cell> cells = cells_of(report, down, across);
  std::size_t cell_px = across.label_px();
  Html legend = legend_key("box", "main", "better");
  legend += legend_key("box", "pale", "worse");
  for (const Cell& cell : cells) cell_px = std::max(cell_px, letter_px * letter_count(cell.text()));
  if (std::ranges::count(cells, 0, &Cell::trials) > 0) {
    legend += legend_key("box", "vacant", "not tried");
  }
  if (std::ranges::count(cells, "✕", &Cell::text) > 0) legend += html("<span>✕ all failed</span>");
  if (std::ranges::any_of(cells, &Cell::holds_winner)) {
    legend += legend_key("frame", "winner", "winner");
  }

  const std::size_t gutter_px = down.label_px() + 12;
  const std::string title = across.variable ? "The two that matter most" : "Each value";
  return card("heat-map", title,
              fmt::format("The best {} measured with each {}.", value_title(report),
                          across.variable ? "pair of values" : "value"),
              html(R"(<figure><div class="y-title">{}</div><div class="scrolls">)"
                   R"(<div class="plot" style="padding-left:{}px;min-width:{}px;height:{}px">)"
                   R"(<svg role="img" aria-label="{}">{}</svg></div></div>)"
                   R"(<div class="x-title">{}</div><div class="legend">{}</div></figure>)",
                   down.name, gutter_px, gutter_px + 10 + across.labels.size() * (cell_px + 6),
                   height_px(down), title, draw_cells(cells, down, across), across.name, legend));
}

}  // namespace ocltune::report
