#include <algorithm>
#include <cmath>

#include "ocltune/analysis/report/plot.hpp"
#include "ocltune/analysis/report/rows.hpp"
#include "ocltune/analysis/report/sections.hpp"
#include "ocltune/base/number_text.hpp"
#include "ocltune/base/statistics.hpp"

namespace ocltune::report {
namespace {

/// Beyond this, all the progress would crowd against the left edge.
constexpr std::size_t most_trials_on_even_axis = 500;
constexpr double near_winner = 1.1;

/// The trial's own value, as only that compares with the other trials'.
std::optional<double> searched_value(const Report& report, const std::optional<Landmark>& mark) {
  if (!mark || !mark->row) return std::nullopt;
  const Dataset::Row& row = report.data.rows[*mark->row];
  return is_measured(row) ? std::optional(row.value) : std::nullopt;
}

Axis value_axis(const Report& report) {
  std::vector<double> values;
  for (const Dataset::Row& row : report.data.rows) {
    if (is_measured(row) || is_cut_short(row)) values.push_back(row.value);
  }
  const auto [least, most] = std::ranges::minmax(values);
  return Axis::around(value_title(report), least, most);
}

std::vector<Plot::Flag> landmark_flags(const Report& report, const std::vector<double>& values) {
  std::vector<Plot::Flag> flags;
  const auto add = [&](const char* style, const char* name, std::optional<double> value) {
    if (value) flags.push_back({style, *value, name + (" " + value_text(report, *value))});
  };
  add("winner", "winner", searched_value(report, report.winner));
  if (report.untuned) {
    add("default", "default", searched_value(report, report.untuned));
  } else {
    add("default", "median", median(values));
  }
  return flags;
}

}  // namespace

Html progress_section(const Report& report) {
  const auto& rows = report.data.rows;
  std::vector<Spot> measured;
  std::vector<Spot> cut_short;
  std::vector<Spot> best;
  for (std::size_t index = 0; index < rows.size(); ++index) {
    const Spot spot{static_cast<double>(index + 1), rows[index].value};
    if (is_cut_short(rows[index])) cut_short.push_back(spot);
    if (!is_measured(rows[index])) continue;
    measured.push_back(spot);
    if (!best.empty() && spot.y >= best.back().y) continue;
    if (!best.empty()) best.push_back({spot.x, best.back().y});
    best.push_back(spot);
  }
  if (measured.empty()) return {};
  const Spot last = best.back();
  const auto count = static_cast<double>(rows.size());
  best.push_back({count, last.y});
  const Spot nearly = *std::ranges::find_if(best, [&](const Spot& spot) {
    return lead(last.y, spot.y) <= near_winner || spot.y == last.y;
  });

  const Axis trials = rows.size() > most_trials_on_even_axis ? Axis::logarithmic("trial", 1, count)
                                                             : Axis::counting("trial", count);
  Plot plot(trials, value_axis(report));
  plot.dots("trial", measured, "trial");
  plot.dots("bound", cut_short, "cut short");
  if (const std::optional<double> level = searched_value(report, report.untuned)) {
    plot.line("default", {{trials.low(), *level}, {trials.high(), *level}}, "default");
  }
  plot.line("main", best, "best so far");
  if (const std::optional<double> value = searched_value(report, report.winner)) {
    plot.ring("winner", {static_cast<double>(*report.winner->row + 1), *value}, "winner");
  }
  const std::string title = "Best " + value_name(report) + " against trials";
  return card("progress", title,
              fmt::format("Within 10 % of the best after {} of {} trials{}.",
                          count_text(static_cast<std::size_t>(nearly.x)), count_text(rows.size()),
                          report.device ? "" : ", in the file's order"),
              plot.draw(title));
}

Html spread_section(const Report& report) {
  const std::vector<double> values = measured_values(report);
  if (values.empty()) return {};
  const Axis axis = value_axis(report);
  const double bins = std::clamp(std::round(3 * std::sqrt(std::ssize(values))), 16.0, 50.0);
  struct Bin {
    double measured = 0;
    double all = 0;
  };
  std::vector<Bin> counts(static_cast<std::size_t>(bins));
  for (const Dataset::Row& row : report.data.rows) {
    if (!is_measured(row) && !is_cut_short(row)) continue;
    Bin& bin =
        counts[static_cast<std::size_t>(std::min(bins - 1, axis.place(row.value) * bins / 100))];
    bin.measured += is_measured(row) ? 1 : 0;
    bin.all += 1;
  }

  Plot plot(axis, Axis::counting("trials", std::ranges::max(counts, {}, &Bin::all).all));
  double index = 0;
  for (const auto& [measured, all] : counts) {
    const double from = axis.value_at(100 * index / bins);
    const double to = axis.value_at(100 * ++index / bins);
    const auto box = [&](const char* style, double low, double high) {
      if (high == low) return;
      plot.box(style, {from, low}, {to, high},
               fmt::format("{} to {}: {}", rounded_text(from), value_text(report, to), high - low));
    };
    box("trial", 0, measured);
    box("bound", measured, all);
  }
  if (std::ranges::any_of(report.data.rows, is_cut_short)) {
    plot.legend("box", "trial", "measured");
    plot.legend("box", "bound", "cut short: at least this slow");
  }
  plot.flags(landmark_flags(report, values));
  const double least = std::ranges::min(values);
  const auto near = std::ranges::count_if(
      values, [&](double value) { return value == least || lead(least, value) <= near_winner; });
  const std::string title = "Spread of " + value_name(report) + "s";
  return card("spread", title,
              fmt::format("Within 10 % of the best: {} of {}.{}", count_text(near),
                          count_text(values.size()),
                          report.speedup ? " As measured in the search, before the finals." : ""),
              plot.draw(title));
}

}  // namespace ocltune::report
