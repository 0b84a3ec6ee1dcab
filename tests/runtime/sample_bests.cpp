#include "sample_bests.hpp"

#include "ocltune/runtime/plan_json.hpp"

namespace ocltune::testing {

Plan sample_plan(std::int64_t n) {
  const char* text = R"json({
    "name": "sample", "options": "-w",
    "parameters": {"GROUP": [1, 8, 64, 512], "ITEMS": [1, 2, 4, 40], "WAY": ["plain", "passes"]},
    "defines": {"GROUPS": "n // GROUP"},
    "constraints": ["n % GROUP == 0"],
    "default": {"GROUP": 1},
    "launches": [
      {"kernel": "work", "args": ["sums", {"int": "n"}, {"local": "ITEMS * 1024"}],
       "global": ["n"], "local": ["GROUP"]},
      {"when": "WAY == 'passes'", "for": "step", "in": "range(2)", "swap": ["sums", "spare"],
       "launches": [{"kernel": "fold", "args": ["sums"], "global": ["GROUPS // 2 ** step"],
                     "options": "-DFOLD"}]},
      {"when": "WAY == 'passes'", "while": "changed",
       "launches": [{"kernel": "settle", "global": [1]}]}],
    "launch_only": ["ITEMS"],
    "scratch_counts": {"sums": "GROUPS"}})json";
  Plan plan = parse_json(text).get<Plan>();
  plan.sizes = {{"n", n}};
  return plan;
}

DeviceInfo gpu(const std::string& name, int compute_units) {
  return {.name = name,
          .vendor = "Maker",
          .platform = "Maker(R) OpenCL HD",
          .driver = "1.0",
          .type = "gpu",
          .properties = {{"device.type", "gpu"},
                         {"device.max_compute_units", compute_units},
                         {"device.global_mem_size", std::int64_t{40} << 30},
                         {"device.local_mem_size", 48 << 10},
                         {"device.max_clock_frequency", 1500},
                         {"device.max_work_group_size", 1024},
                         {"device.max_work_item_sizes", Value::List{1024, 1024, 64}}}};
}

Config config(int group, int items) {
  return {{"GROUP", group}, {"ITEMS", items}, {"WAY", "plain"}};
}

BestEntry entry(const DeviceInfo& device, const Config& winner, std::int64_t n) {
  return {.plan = sample_plan(n),
          .source_hash = source_hash(sample_source),
          .device = device,
          .config = winner,
          .time_ms = 0.25,
          .default_config = config(1),
          .default_time_ms = 1,
          .checked_sizes = {{{"n", 1}}, {{"n", 1 << 20}}, {{"n", 1001}}},
          .measured_at = "2025-01-01T00:00:00.000Z"};
}

}  // namespace ocltune::testing
