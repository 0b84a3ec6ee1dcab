#include "ocltune/cli/compare_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "ocltune/analysis/comparison/break_even.hpp"
#include "ocltune/cli/config_text.hpp"
#include "ocltune/cli/number_text.hpp"
#include "ocltune/tuner/results/result_json.hpp"

namespace ocltune::cli {
namespace {

struct NamedTiming {
  const char* name;
  const char* speedup_key;
  Timing timing;
};

constexpr std::array<NamedTiming, 2> timings = {
    {{"compute", "speedup", &ComparisonRow::compute},
     {"total", "total_speedup", &ComparisonRow::total}}};

bool has_type(const std::vector<Device>& devices, std::string_view type) {
  return std::ranges::any_of(devices,
                             [&](const Device& device) { return device.info.type == type; });
}

/// With the index, as two devices can share a name.
std::string label(const Device& device) {
  return fmt::format("{} ({} {})", device.info.name, device.info.type, device.index);
}

std::string label(const ComparisonRow& row) { return row.device ? label(*row.device) : row.name; }

std::vector<std::string> notes(const ComparisonReport& report) {
  std::vector<std::string> found;
  if (!has_type(report.installed, "gpu")) {
    found.emplace_back("There is no GPU on this machine, or its OpenCL driver is not installed.");
  }
  const auto lacks_baseline = [](const Comparison& comparison) {
    return !comparison.baseline && fastest_row(comparison, &ComparisonRow::total) != nullptr;
  };
  if (std::ranges::any_of(report.comparisons, lacks_baseline)) {
    found.push_back(std::string("No speedup: the problem has no host baseline, and ") +
                    (has_type(report.devices, "cpu") ? "the CPU device failed."
                     : has_type(report.installed, "cpu")
                         ? "--device leaves the CPU device out."
                         : "there is no CPU device. Install PoCL (apt install pocl-opencl-icd)."));
  }
  return found;
}

JsonOutput row_json(const Comparison& comparison, const ComparisonRow& row) {
  JsonOutput json;
  json.set("name", row.name).set("kind", row.device ? "device" : "host");
  if (row.device) json.set("index", row.device->index).set("type", row.device->info.type);
  json.set("sizes", comparison.sizes);
  json.set("baseline", comparison.baseline && &row == &comparison.rows[*comparison.baseline]);
  json.set("failure", row.has_times() ? nullptr : JsonOutput(row.failure));
  for (const auto& [name, speedup_key, timing] : timings) {
    const ComparedTime& time = row.*timing;
    json.set(std::string(name) + "_ms", row.has_times() ? JsonOutput(time.time_ms) : nullptr);
    json.set(speedup_key, time.speedup ? JsonOutput(time.speedup->value) : nullptr);
    json.set(std::string(speedup_key) + "_interval",
             time.speedup ? speedup_json(*time.speedup) : nullptr);
  }
  const auto error = [&](double Deviation::*part) {
    return row.deviation ? JsonOutput(*row.deviation.*part) : nullptr;
  };
  json.set("max_abs_error", error(&Deviation::max_absolute));
  json.set("mean_abs_error", error(&Deviation::mean_absolute));
  json.set("max_rel_error", error(&Deviation::max_relative));
  json.set("mean_rel_error", error(&Deviation::mean_relative));
  if (row.device) json.set("config", row.config).set("tuned_now", row.tuned_now);
  return json;
}

JsonOutput break_even_json(const std::optional<BreakEven>& found) {
  if (!found) return nullptr;
  JsonOutput json;
  json.set("size", found->size).set("ends_faster", found->ends_faster);
  return json.set("crossings", found->crossings);
}

JsonOutput sweep_json(const ComparisonReport& report) {
  JsonOutput points = JsonOutput::array();
  for (const Comparison& comparison : report.comparisons) {
    JsonOutput point;
    point.set("value", comparison.sizes.at(*report.swept));
    for (const NamedTiming& each : timings) {
      const ComparisonRow* fastest = fastest_row(comparison, each.timing);
      point.set(std::string(each.name) + "_winner", fastest ? JsonOutput(fastest->name) : nullptr);
    }
    points.push(point);
  }
  JsonOutput break_evens = JsonOutput::array();
  for (const Device& device : report.devices) {
    JsonOutput entry;
    entry.set("name", device.info.name).set("index", device.index);
    for (const NamedTiming& each : timings) {
      entry.set(each.name, break_even_json(find_break_even(report.comparisons, *report.swept,
                                                           device.index, each.timing)));
    }
    break_evens.push(entry);
  }
  return JsonOutput()
      .set("name", report.swept)
      .set("points", points)
      .set("break_even", break_evens);
}

void print_row(const Plan& plan, const ComparisonRow& row, bool is_baseline) {
  fmt::print("  {}{}\n", label(row), is_baseline && row.device ? ", the baseline" : "");
  if (!row.has_times()) return fmt::print("    failed     {}\n", row.failure);
  for (const NamedTiming& each : timings) {
    const ComparedTime& time = row.*each.timing;
    std::string speedup;
    if (time.speedup && !is_baseline) {
      speedup = "  speedup " + speedup_text(*time.speedup);
    }
    fmt::print("    {:<8}{:>12}{}\n", each.name, time_text(time.time_ms), speedup);
  }
  if (!row.deviation || !row.device) return;
  fmt::print(
      "    deviation  absolute: largest {:.2g}, mean {:.2g}; relative: largest {:.2g}, mean "
      "{:.2g}\n",
      row.deviation->max_absolute, row.deviation->mean_absolute, row.deviation->max_relative,
      row.deviation->mean_relative);
  fmt::print("    {:<11}{}\n", row.tuned_now ? "tuned" : "stored",
             config_text(plan, row.device->info, row.config));
}

void print_rows(Plan plan, const Comparison& comparison) {
  plan.sizes = comparison.sizes;
  fmt::print("{}{}\n", plan.name,
             comparison.sizes.empty() ? "" : " (" + to_text(comparison.sizes) + ")");
  for (std::size_t index = 0; index < comparison.rows.size(); ++index) {
    print_row(plan, comparison.rows[index], index == comparison.baseline);
  }
  if (std::ranges::count_if(comparison.rows, &ComparisonRow::has_times) < 2) return;
  const ComparisonRow* compute = fastest_row(comparison, &ComparisonRow::compute);
  const ComparisonRow* total = fastest_row(comparison, &ComparisonRow::total);
  fmt::print("  Fastest: {}{}\n", label(*total),
             compute == total ? "" : "; without preparation and transfers, " + label(*compute));
}

std::string break_even_text(const BreakEven& found, const std::string& size_name) {
  const char* side = found.ends_faster ? "faster" : "slower";
  if (!found.size) return fmt::format("not in this range; {} at every size", side);
  return fmt::format("about {}={}; {} above that{}", size_name, rounded_text(*found.size), side,
                     found.crossings > 1 ? ", and the lead also changes below it" : "");
}

void print_break_evens(const ComparisonReport& report) {
  for (const Device& device : report.devices) {
    std::string lines;
    for (const NamedTiming& each : timings) {
      const auto found =
          find_break_even(report.comparisons, *report.swept, device.index, each.timing);
      if (found) {
        lines += fmt::format("  {:<9}{}\n", each.name, break_even_text(*found, *report.swept));
      }
    }
    if (!lines.empty()) fmt::print("Break-even of {} with the baseline\n{}", label(device), lines);
  }
}

}  // namespace

JsonOutput comparison_json(const ComparisonReport& report) {
  JsonOutput rows = JsonOutput::array();
  for (const Comparison& comparison : report.comparisons) {
    for (const ComparisonRow& row : comparison.rows) rows.push(row_json(comparison, row));
  }
  JsonOutput json;
  json.set("problem", report.plan.name).set("has_gpu", has_type(report.installed, "gpu"));
  json.set("notes", notes(report)).set("rows", rows);
  if (report.swept) json.set("sweep", sweep_json(report));
  return json;
}

void print_comparison(const ComparisonReport& report) {
  for (const Comparison& comparison : report.comparisons) print_rows(report.plan, comparison);
  if (report.swept) print_break_evens(report);
  for (const std::string& note : notes(report)) fmt::print("{}\n", note);
}

}  // namespace ocltune::cli
