#include <algorithm>

#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/runtime/plan_json.hpp"

namespace ocltune {
namespace {

using Place = const std::string&;

/// Unlike JsonObject::list, this takes nothing but a list.
template <typename Visit>
void for_each_item(const JsonObject& object, const std::string& key, Visit visit) {
  const Json& list = object.at(key);
  require_kind(list, list.is_array(), object.place(key), "a list");
  for (std::size_t index = 0; index < list.size(); ++index) {
    visit(list[index], object.place(key) + "[" + std::to_string(index) + "]");
  }
}

double read_positive(const Json& json, Place place) {
  require_kind(json, json.is_number() && json.get<double>() > 0, place, "a number above zero");
  return json.get<double>();
}

std::size_t read_count(const Json& json, Place place) {
  require_kind(json, json.is_number_unsigned(), place, "a whole number");
  return json.get<std::size_t>();
}

Value read_extents(const Json& json, Place place) {
  const std::vector<std::size_t> extents = read_list(json, place, read_count);
  return Value::List(extents.begin(), extents.end());
}

Scope read_numbers(const Json& json, Place place) {
  require_kind(json, json.is_object() && std::ranges::all_of(json, &Json::is_number), place,
               "an object of names and numbers");
  Scope numbers = json.get<Scope>();
  for (auto& entry : numbers) entry.second = as_size(entry.second);
  return numbers;
}

Config read_config(const Json& json, Place place) {
  const auto is_value = [](const Json& value) { return value.is_number() || value.is_string(); };
  require_kind(json, json.is_object() && std::ranges::all_of(json, is_value), place,
               "an object of parameters, each with a number or a word");
  return json.get<Config>();
}

Speedup read_speedup(const Json& json, Place place) {
  const JsonObject object(json, place, {"value", "low", "high"});
  return {object.required("value", read_positive), object.required("low", read_positive),
          object.required("high", read_positive)};
}

void read_rivals(const Json& json, Place place, BestEntry& entry) {
  require_kind(json, json.is_object(), place, "an object of configurations and slowdowns");
  for (const auto& [config, slowdown] : json.get_ref<const Json::object_t&>()) {
    entry.rivals[config] =
        slowdown.is_null() ? std::nullopt : std::optional(read_positive(slowdown, place));
  }
}

/// `entry` comes with its problem and device.
BestEntry read_entry(const Json& json, Place place, BestEntry entry) {
  static const std::vector<std::string> keys = {
      "sizes",   "config",        "time_ms",     "default",     "default_time_ms",
      "speedup", "checked_sizes", "local_bytes", "measured_at", "rivals"};
  const JsonObject object(json, place, keys);
  entry.plan.sizes = object.required("sizes", read_numbers);
  entry.config = object.required("config", read_config);
  entry.time_ms = object.required("time_ms", read_positive);
  entry.default_config = object.required("default", read_config);
  entry.default_time_ms = object.optional("default_time_ms", read_positive);
  entry.speedup = object.optional("speedup", read_speedup);
  entry.checked_sizes = object.list("checked_sizes", read_numbers);
  entry.local_bytes = object.optional("local_bytes", read_count).value_or(0);
  entry.measured_at = object.required("measured_at", read_string);
  if (object.has("rivals")) read_rivals(object.at("rivals"), object.place("rivals"), entry);
  return entry;
}

DeviceInfo read_device(const JsonObject& object) {
  DeviceInfo device{object.required("name", read_string), object.required("vendor", read_string),
                    object.required("platform", read_string),
                    object.required("driver", read_string), object.required("type", read_string)};
  static const std::vector<std::string> types = {"cpu", "gpu", "accelerator", "host"};
  if (std::ranges::count(types, device.type) == 0) {
    throw object.error(unknown_name("type", device.type, types).what());
  }
  device.properties["device.type"] = device.type;
  object.for_each_member("properties", [&](Place name, const Json& json, Place place) {
    device.properties["device." + name] =
        name == "max_work_item_sizes" ? read_extents(json, place) : read_count(json, place);
  });
  for (const std::string needed : {"max_compute_units", "global_mem_size", "local_mem_size"}) {
    if (device.type != "host" && !device.properties.contains("device." + needed)) {
      throw object.error("'properties' lacks '" + needed + "'; export the file again");
    }
  }
  return device;
}

ProblemBests read_problem(const Json& json, Place place) {
  const JsonObject problem(json, place, {"name", "source_hash", "objective", "plan", "devices"});
  const Json& plan = problem.at("plan");
  BestEntry blank{at_place(problem.place("plan"), [&] { return plan.get<Plan>(); }),
                  problem.required("source_hash", read_string),
                  problem.optional("objective", read_string).value_or("")};
  blank.plan.name = problem.required("name", read_string);
  ProblemBests entries;
  for_each_item(problem, "devices", [&](const Json& device_json, Place device_place) {
    const JsonObject device(
        device_json, device_place,
        {"name", "vendor", "platform", "driver", "type", "properties", "bests"});
    blank.device = read_device(device);
    for_each_item(device, "bests", [&](const Json& entry, Place entry_place) {
      entries.push_back(read_entry(entry, entry_place, blank));
    });
  });
  sort_latest_first(entries);
  return entries;
}

/// Before any other key is looked at, as a later version may have others.
void check_format(const Json& json) {
  if (!json.contains("format") || json.at("format") != "ocltune-bests") {
    throw Error("this is not a file of bests; 'ocltune export' writes one");
  }
  const std::size_t version = read_count(json.value("version", Json()), "version");
  if (version > bests_file_version) {
    throw NewerFormat("it has format version " + std::to_string(version) +
                      ", and this ocltune knows version " + std::to_string(bests_file_version) +
                      "; use a newer ocltune");
  }
  if (version == 0) throw Error("version: there is no format version 0");
}

}  // namespace

std::vector<ProblemBests> parse_bests_file(std::string_view text) {
  if (text.size() > max_bests_file_bytes) throw Error("it is larger than the limit of 64 MiB");
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw Error("it is in UTF-16; save it as UTF-8");
  }
  const Json json = parse_json(text);
  check_format(json);
  std::vector<ProblemBests> problems;
  for_each_item(JsonObject(json, "", {"format", "version", "problems"}), "problems",
                [&](const Json& problem, Place place) {
                  ProblemBests entries = read_problem(problem, place);
                  if (!entries.empty()) problems.push_back(std::move(entries));
                });
  return problems;
}

void sort_latest_first(std::vector<BestEntry>& entries) {
  std::ranges::stable_sort(entries, std::greater(), &BestEntry::measured_at);
}

}  // namespace ocltune
