#include <algorithm>

#include "ocltune/analysis/report/plot.hpp"
#include "ocltune/analysis/report/rows.hpp"
#include "ocltune/analysis/report/sections.hpp"
#include "ocltune/base/number_text.hpp"
#include "ocltune/models/cross_validation.hpp"

namespace ocltune::report {
namespace {

/// More would cost seconds, and would hardly change the picture.
constexpr std::size_t most_model_rows = 400;
constexpr double rough_error = 0.25;
constexpr std::size_t most_importances_shown = 12;

Dataset sample_with_costs(const Dataset& data, std::uint64_t seed) {
  std::vector<const Dataset::Row*> rows;
  for (const Dataset::Row& row : data.rows) {
    if (row.has_cost()) rows.push_back(&row);
  }
  if (rows.size() > most_model_rows) {
    std::ranges::shuffle(rows, Random(seed));
    rows.resize(most_model_rows);
  }
  Dataset sample{data.variables};
  for (const Dataset::Row* row : rows) sample.rows.push_back(*row);
  return sample;
}

Html prediction_section(const Report& report, const FittedModel& model,
                        const std::vector<HeldOutCost>& held_out) {
  std::vector<Spot> spots;
  std::vector<double> values;
  for (const auto& [measured, predicted] : held_out) {
    spots.push_back({measured, predicted});
    values.insert(values.end(), {measured, predicted});
  }
  const auto [least, most] = std::ranges::minmax(values);
  const Axis measured = Axis::around("measured " + value_title(report), least, most);
  Plot plot(measured, Axis::around("predicted " + value_title(report), least, most));
  plot.line("guide", {{measured.low(), measured.low()}, {measured.high(), measured.high()}},
            "a perfect prediction");
  plot.dots("main", spots, "a trial that the model had not seen");
  std::string caption =
      "Cross-validated, the model is off by " + percent_text(*model.error) + " on average.";
  const std::size_t all = std::ranges::count_if(report.data.rows, &Dataset::Row::has_cost);
  if (all > model.data.rows.size()) {
    caption += fmt::format(" It has {} of the {} trials, at random; ocltune fit takes all.",
                           count_text(model.data.rows.size()), count_text(all));
  }
  const char* title = "Predicted against measured";
  return card("prediction", title, caption, plot.draw(title));
}

Html importance_section(const Report& report, const std::vector<Importance>& importances,
                        bool is_rough) {
  if (importances.empty()) return {};
  const double largest = std::max(importances.front().share, 0.01);
  std::vector<Bar> bars;
  for (const Importance& one : importances) {
    if (bars.size() == most_importances_shown) break;
    bars.push_back(
        {one.name, percent_text(one.share), one.own_share / largest, one.share / largest});
  }
  std::string caption =
      "Each parameter's share of the variation in " + value_name(report) + ", by the model.";
  if (is_rough) caption += " Its predictions are poor, so take these as rough.";
  if (bars.size() < importances.size()) {
    caption += fmt::format(" The first {} of {}.", bars.size(), importances.size());
  }
  Html legend = legend_key("box", "main", "alone");
  legend += legend_key("box", "pale", "with its interactions");
  return card("importance", "What matters", caption, bar_chart(bars, legend));
}

}  // namespace

Html model_sections(const Report& report, std::uint64_t seed) {
  if (std::ranges::none_of(report.data.rows, is_measured)) return {};
  auto [fitted, held_out] = fit_and_test(sample_with_costs(report.data, seed), seed);
  if (!fitted.error) {
    return card("no-model", "What matters",
                "Too few configurations were measured to fit and test a model. Tune with a larger "
                "budget to see its predictions, and which parameters matter.",
                {});
  }
  const CostModel model(std::move(fitted));
  const std::vector<Importance> importances = importances_of(model, seed);
  Html sections = importance_section(report, importances, model.fitted().error > rough_error);
  sections += heat_map_section(report, importances);
  return sections += prediction_section(report, model.fitted(), held_out);
}

}  // namespace ocltune::report
