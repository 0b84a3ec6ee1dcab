#include <algorithm>

#include "ocltune/analysis/comparison/roofline_words.hpp"
#include "ocltune/analysis/report/plot.hpp"
#include "ocltune/analysis/report/sections.hpp"
#include "ocltune/base/number_text.hpp"

namespace ocltune::report {
namespace {

/// The classic chart, which needs both counts and both ceilings.
Html roof_plot(const Report& report) {
  const Work& work = *report.work;
  for (const Resource resource : {Resource::compute, Resource::memory}) {
    if (work[resource].value_or(0) <= 0 || report.ceilings[resource].value_or(0) <= 0) return {};
  }
  const double peak = *report.ceilings[Resource::compute];
  const double bandwidth = *report.ceilings[Resource::memory];
  const double intensity = *work[Resource::compute] / *work[Resource::memory];
  const double rate = *rates_of(work, *report.winner->time_ms)[Resource::compute];
  const double ridge = peak / bandwidth;
  const Axis across = Axis::logarithmic("FLOP per byte", std::min(intensity, ridge) / 8,
                                        std::max(intensity, ridge) * 4);
  const double left = across.low() * bandwidth;
  Plot plot(across,
            Axis::logarithmic("GFLOP/s", std::min(left, rate / 2), 1.5 * std::max(peak, rate)));
  plot.line("main", {{across.low(), left}, {ridge, peak}, {across.high(), peak}},
            "roof: " + rounded_text(bandwidth) + " GB/s, " + rounded_text(peak) + " GFLOP/s");
  plot.ring("winner", {intensity, rate}, "winner");
  return plot.draw("Roofline");
}

Html ceiling_bars(const Report& report, const Rates& rates) {
  std::vector<Bar> bars;
  for (const Resource resource : resources) {
    const double ceiling = report.ceilings[resource].value_or(0);
    if (rates[resource].value_or(0) <= 0 || ceiling <= 0) continue;
    const Wording& words = wording(resource);
    const double longest = std::max(ceiling, *rates[resource]);
    bars.push_back({words.ceiling,
                    fmt::format("{} of {} {}", rounded_text(*rates[resource]),
                                rounded_text(ceiling), words.rate_unit),
                    *rates[resource] / longest, ceiling / longest});
  }
  return bars.empty() ? Html() : bar_chart(bars);
}

std::string device_label(const BestEntry& best, const std::vector<BestEntry>& all) {
  const auto namesakes = std::ranges::count_if(
      all, [&](const BestEntry& other) { return other.device.name == best.device.name; });
  return best.device.name + (namesakes > 1 ? ", driver " + best.device.driver : "");
}

}  // namespace

Html roofline_section(const Report& report) {
  if (!report.work || report.winner->time_ms.value_or(0) <= 0) return {};
  const double time_ms = *report.winner->time_ms;
  const Rates rates = rates_of(*report.work, time_ms);
  std::string caption = "The winner runs at " + listed(rates, &Wording::rate_unit) + ". ";
  const std::optional<Floor> floor = floor_of(*report.work, report.ceilings);
  if (!floor) {
    if (report.device->type != "host") {
      caption += "Run ocltune probe on this device to see its limits.";
    }
    return card("rates", "Roofline", caption, {});
  }
  caption += fmt::format("The floor is {}, bound by {}; ", time_text(floor->time_ms),
                         wording(floor->bound_by).ceiling);
  if (const std::optional<double> share = share_of_ceiling(*floor, time_ms)) {
    caption += "it reaches " + rounded_text(100 * *share) + " % of that.";
  } else {
    caption += "it is faster than that: " + why_below(*floor, *report.work, *report.device) + ".";
  }
  Html charts = roof_plot(report);
  if (charts.empty() || (*report.work)[Resource::local_memory] > 0.0) {
    charts += ceiling_bars(report, rates);
  }
  return card("roofline", "Roofline", caption, charts);
}

Html devices_section(const Report& report) {
  if (report.bests.empty()) return {};
  // A stored best has its time, but of another objective only the gain.
  const auto length = [&](const BestEntry& best) {
    return report.objective ? best.speedup.value_or(Speedup()).value : best.time_ms;
  };
  std::vector<BestEntry> bests = report.bests;
  std::ranges::stable_sort(
      bests, {}, [&](auto& best) { return report.objective ? -length(best) : length(best); });
  const auto untuned = [&](const BestEntry& best) {
    return report.objective ? 0 : best.default_time_ms.value_or(0);
  };
  double longest = 1e-300;
  for (const BestEntry& best : bests) longest = std::max({longest, length(best), untuned(best)});

  std::vector<Bar> bars;
  for (const BestEntry& best : bests) {
    std::string note;
    if (untuned(best) > 0) note += "default " + time_text(untuned(best)) + " · ";
    std::string gain = "–";
    if (best.speedup)
      gain = best.speedup->is_tie() ? "a tie" : rounded_text(best.speedup->value) + "×";
    if (best.speedup && best.config != best.default_config) {
      note += fmt::format("{} ({} to {}) · ", gain, rounded_text(best.speedup->low),
                          rounded_text(best.speedup->high));
    }
    bars.push_back({device_label(best, bests), report.objective ? gain : time_text(best.time_ms),
                    length(best) / longest, untuned(best) / longest, note + to_text(best.config)});
  }
  std::string caption = report.objective
                            ? "Each device's gain over its own default."
                            : "Each device's stored best at these sizes, without transfers.";
  if (bests.size() == 1) caption += " Tune on another device, or import its results, to compare.";
  Html legend;
  if (!report.objective) {
    legend += legend_key("box", "main", "tuned");
    legend += legend_key("box", "pale", "default");
  }
  return card("devices", "Devices side by side", caption, bar_chart(bars, legend));
}

}  // namespace ocltune::report
