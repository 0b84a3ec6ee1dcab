#include "ocltune/kernels/probe/floors.hpp"

#include <algorithm>

#include "ocltune/analysis/comparison/roofline_words.hpp"
#include "ocltune/device/devices.hpp"
#include "ocltune/kernels/probe/probe.hpp"
#include "ocltune/measure/worker/worker.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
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

std::string no_floor(const std::string& cause) { return "no roofline floor: " + cause; }

Rates find_ceilings(Store& store, const DeviceInfo& device, const std::vector<Variant>& variants,
                    const PoolSettings& pool, const OnNote& note) {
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
  note("measuring the device's ceilings, once; `ocltune probe` is more exact");
  try {
    const ProbeResult result = probe_ceilings(pool, missing);
    figures.insert(result.figures.begin(), result.figures.end());
    for (const std::string& failure : result.failures) note(no_floor(failure));
    store_figures(store, result);
  } catch (const std::exception& error) {
    note(std::string("no ceilings were stored: ") + error.what());
  }
  return ceilings_of(figures);
}

}  // namespace

WinnerRoofline winner_roofline(const Problem& problem, const TuneSettings& settings,
                               const TuneResult& result, const OnNote& note) {
  if (!result.best || !states_counts(problem)) return {};
  WinnerRoofline roofline{.time_ms = result.best->time_ms};
  try {
    const Work work = roofline.work.emplace(work_of(problem, result.device, result.best->config));
    if (!problem.traits.uses_device || result.end == TuneEnd::interrupted ||
        result.end == TuneEnd::device_lost) {
      return roofline;
    }
    Store store(settings.store);
    roofline.ceilings =
        find_ceilings(store, result.device, {{result.best->config, work}}, settings.pool, note);
    roofline.floor = floor_of(work, roofline.ceilings);
    if (roofline.floor && !share_of_ceiling(*roofline.floor, roofline.time_ms)) {
      roofline.explanation = why_below(*roofline.floor, work, result.device);
    }
  } catch (const Error& error) {
    note(no_floor(error.what()));
  }
  return roofline;
}

JsonOutput roofline_json(const WinnerRoofline& roofline) {
  const auto& [work, time_ms, ceilings, floor, explanation] = roofline;
  if (!work) return nullptr;
  JsonOutput json;
  set_each(json, *work, &Wording::count_key);
  set_each(json, rates_of(*work, time_ms), &Wording::rate_key);
  set_floor(json, floor);
  json.set("share", floor ? share_of_ceiling(*floor, time_ms) : std::nullopt);
  return json.set("above_ceiling", explanation).set("ceilings", ceilings_json(ceilings));
}

VariantFloors variant_floors(const Problem& problem, const Space& space, const std::string& device,
                             const std::filesystem::path& store_file, const OnNote& note) {
  VariantFloors floors;
  if (!states_counts(problem)) return floors;
  try {
    if (problem.traits.uses_device) floors.device = describe_for(problem, select_device(device));
  } catch (const Error& error) {
    // Counts can be compared on a machine without OpenCL.
    if (!device.empty()) throw;
    note(no_floor(error.what()));
  }
  floors.variants = list_variants(problem, floors.device.value_or(DeviceInfo{}), space);
  std::vector<Variant>& found = floors.variants.found;
  if (floors.device) {
    Store store(store_file);
    floors.ceilings = find_ceilings(store, *floors.device, found, {.device = device}, note);
  }
  std::ranges::stable_sort(found, {}, [&](const Variant& variant) {
    return floor_of(variant.work, floors.ceilings).value_or(Floor{}).time_ms;
  });
  floors.count = found.size();
  found.resize(std::min(floors.count, most_variants_shown));
  return floors;
}

void add_floors(JsonOutput& json, const VariantFloors& floors) {
  if (floors.count == 0) return;
  JsonOutput list = JsonOutput::array();
  for (const Variant& variant : floors.variants.found) {
    JsonOutput row;
    set_each(row.set("config", variant.config), variant.work, &Wording::count_key);
    set_floor(row, floor_of(variant.work, floors.ceilings));
    list.push(row);
  }
  json.set("variants", list).set("variant_count", floors.count);
  json.set("variant_count_exact", floors.variants.complete)
      .set("ceilings", ceilings_json(floors.ceilings));
}

}  // namespace ocltune
