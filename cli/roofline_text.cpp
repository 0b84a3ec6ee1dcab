#include "ocltune/cli/roofline_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ocltune/analysis/comparison/roofline_words.hpp"
#include "ocltune/cli/number_text.hpp"
#include "ocltune/kernels/probe/probe.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::cli {
namespace {

constexpr std::size_t most_variants_shown = 32;

JsonOutput& set_each(JsonOutput& json, const PerResource& numbers, WordingPart key) {
  for (const Resource resource : resources) json.set(wording(resource).*key, numbers[resource]);
  return json;
}

JsonOutput ceilings_json(const Rates& ceilings) {
  JsonOutput json;
  return set_each(json, ceilings, &Wording::rate_key);
}

void set_floor(JsonOutput& json, const std::optional<Floor>& floor) {
  json.set("floor_ms", floor ? JsonOutput(floor->time_ms) : nullptr);
  json.set("bound_by", floor ? JsonOutput(resource_name(floor->bound_by)) : nullptr);
}

void say_no_floor(const std::string& cause) {
  fmt::print(stderr, "ocltune: no roofline floor: {}\n", cause);
}

Rates find_ceilings(Store& store, const DeviceInfo& device, const std::vector<Variant>& variants,
                    const PoolSettings& pool) {
  Scope figures = store.limits(device).value_or(Scope{});
  std::vector<Resource> missing;
  for (const Resource resource : resources) {
    const auto uses_it = [&](const Variant& variant) { return variant.work[resource] > 0.0; };
    if (!ceilings_of(figures)[resource] && std::ranges::any_of(variants, uses_it)) {
      missing.push_back(resource);
    }
  }
  // A further launch could wait in a queue, or land on another kind of device.
  if (missing.empty() || !pool.launcher.empty()) return ceilings_of(figures);
  fmt::print(stderr, "Measuring the device's ceilings, once. `ocltune probe` is more exact.\n");
  try {
    const ProbeResult result = probe_ceilings(pool, missing);
    figures.insert(result.figures.begin(), result.figures.end());
    for (const std::string& failure : result.failures) say_no_floor(failure);
    store_figures(store, result);
  } catch (const std::exception& error) {
    fmt::print(stderr, "ocltune: no ceilings were stored: {}\n", error.what());
  }
  return ceilings_of(figures);
}

}  // namespace

WinnerRoofline::WinnerRoofline(const Problem& problem, const TuneSettings& settings,
                               const TuneResult& result) {
  if (!result.best || !states_counts(problem)) return;
  time_ms_ = result.best->time_ms;
  try {
    work_ = work_of(problem, result.device, result.best->config);
    if (!problem.needs_device || result.end == TuneEnd::interrupted ||
        result.end == TuneEnd::device_lost) {
      return;
    }
    Store store(settings.store);
    ceilings_ = find_ceilings(store, result.device, {{result.best->config, *work_}}, settings.pool);
  } catch (const Error& error) {
    say_no_floor(error.what());
    return;
  }
  floor_ = floor_of(*work_, ceilings_);
  if (floor_ && !share_of_ceiling(*floor_, time_ms_)) {
    explanation_ = why_below(*floor_, *work_, result.device);
  }
}

JsonOutput WinnerRoofline::json() const {
  if (!work_) return nullptr;
  JsonOutput json;
  set_each(json, *work_, &Wording::count_key);
  set_each(json, rates_of(*work_, time_ms_), &Wording::rate_key);
  set_floor(json, floor_);
  json.set("share", floor_ ? share_of_ceiling(*floor_, time_ms_) : std::nullopt);
  return json.set("above_ceiling", explanation_).set("ceilings", ceilings_json(ceilings_));
}

void WinnerRoofline::print() const {
  if (!work_) return;
  fmt::print("Rate      {}\n", listed(rates_of(*work_, time_ms_), &Wording::rate_unit));
  if (!floor_) return;
  const Wording& words = wording(floor_->bound_by);
  fmt::print("Floor     {}, bound by {} at {} {}; the best ", time_text(floor_->time_ms),
             words.ceiling, rounded_text(*ceilings_[floor_->bound_by]), words.rate_unit);
  if (explanation_) {
    fmt::print("is faster than that:\n          {}\n", *explanation_);
  } else {
    fmt::print("reaches {} % of that\n", rounded_text(100 * *share_of_ceiling(*floor_, time_ms_)));
  }
}

VariantFloors::VariantFloors(const Problem& problem, const Space& space,
                             const ProblemOptions& options) {
  if (!states_counts(problem)) return;
  try {
    if (problem.needs_device) device_ = options.device_for(problem);
  } catch (const Error& error) {
    // Counts can be compared on a machine without OpenCL.
    if (!options.device.empty()) throw;
    say_no_floor(error.what());
  }
  variants_ = list_variants(problem, device_.value_or(DeviceInfo{}), space);
  std::vector<Variant>& found = variants_.found;
  if (device_) {
    Store store(options.store_path());
    ceilings_ = find_ceilings(store, *device_, found, {.device = options.device});
  }
  std::ranges::stable_sort(found, {}, [&](const Variant& variant) {
    return floor_of(variant.work, ceilings_).value_or(Floor{}).time_ms;
  });
  count_ = found.size();
  found.resize(std::min(count_, most_variants_shown));
}

void VariantFloors::add_to(JsonOutput& json) const {
  if (count_ == 0) return;
  JsonOutput list = JsonOutput::array();
  for (const Variant& variant : variants_.found) {
    JsonOutput row;
    set_each(row.set("config", variant.config), variant.work, &Wording::count_key);
    set_floor(row, floor_of(variant.work, ceilings_));
    list.push(row);
  }
  json.set("variants", list).set("variant_count", count_);
  json.set("variant_count_exact", variants_.complete).set("ceilings", ceilings_json(ceilings_));
}

void VariantFloors::print() const {
  if (count_ == 0) return;
  fmt::print("{}:\n", device_ ? "Floors on " + device_->name : "Counts");
  for (const Variant& variant : variants_.found) {
    const std::optional<Floor> floor = floor_of(variant.work, ceilings_);
    fmt::print("  {}: {}{}\n",
               variant.config.empty() ? "every configuration" : to_text(variant.config),
               listed(variant.work, &Wording::count_unit, 1e-6),
               floor ? fmt::format("; floor {}, bound by {}", time_text(floor->time_ms),
                                   wording(floor->bound_by).ceiling)
                     : "");
  }
  if (count_ > variants_.found.size() || !variants_.complete) {
    fmt::print("  ({} of {}{} variants)\n", variants_.found.size(),
               variants_.complete ? "" : "at least ", count_);
  }
}

}  // namespace ocltune::cli
