#include <algorithm>

#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/runtime/look_up.hpp"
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

/// A command may print any number as its time.
double read_time(const Json& json, Place place, const DeviceInfo& device) {
  require_kind(json, json.is_number() && (json.get<double>() >= 0 || device.type == "host"), place,
               "a time in ms");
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

Scope read_metrics(const Json& json, Place place) {
  require_kind(json, json.is_object() && std::ranges::all_of(json, &Json::is_number), place,
               "an object of names and numbers");
  return json.get<Scope>();
}

Scope read_numbers(const Json& json, Place place) {
  Scope numbers = read_metrics(json, place);
  for (auto& entry : numbers) entry.second = as_size(entry.second);
  return numbers;
}

Config read_config(const Json& json, Place place) {
  const auto is_value = [](const Json& value) { return value.is_number() || value.is_string(); };
  require_kind(json, json.is_object() && std::ranges::all_of(json, is_value), place,
               "an object of parameters, each with a number or a word");
  return json.get<Config>();
}

std::optional<Speedup> read_speedup(const Json& json, Place place) {
  const JsonObject object(json, place, {"value", "low", "high"});
  // Version 1 wrote null for a number that had overflowed.
  if (std::ranges::any_of(json, &Json::is_null)) return std::nullopt;
  return Speedup{object.required("value", read_positive), object.required("low", read_positive),
                 object.required("high", read_positive)};
}

void read_rivals(const Json& json, Place place, BestEntry& entry) {
  require_kind(json, json.is_object(), place, "an object of configurations and slowdowns");
  for (const auto& [config, slowdown] : json.get_ref<const Json::object_t&>()) {
    entry.rivals[config] =
        slowdown.is_null() ? std::nullopt : std::optional(read_positive(slowdown, place));
  }
}

double read_bound(const Json& json, Place place) {
  require_kind(json, json.is_number(), place, "a number");
  return json.get<double>();
}

void read_serves(const JsonObject& object, BestEntry& entry) {
  SizeRanges& ranges = entry.serves.emplace();
  object.for_each_member("serves", [&](Place name, const Json& json, Place place) {
    const JsonObject range(json, place, {"from", "below"});
    ranges[name] = {range.optional("from", read_bound), range.optional("below", read_bound)};
  });
  if (!lies_in(entry.plan.sizes, ranges)) throw object.error("'serves' must hold its own 'sizes'");
}

double read_number(const Json& json, Place place) {
  require_kind(json, json.is_number(), place, "a number");
  return json.get<double>();
}

Front read_front(const Json& json, Place place) {
  const JsonObject object(json, place, {"objectives", "members"});
  Front front{object.list("objectives", read_string)};
  for_each_item(object, "members", [&](const Json& item, Place item_place) {
    const JsonObject member(item, item_place,
                            {"config", "time_ms", "metrics", "scores", "checked_sizes",
                             "failed_sizes", "not_sanitized", "local_bytes"});
    front.members.push_back(
        {member.required("config", read_config), member.required("time_ms", read_number),
         member.required("metrics", read_metrics), member.list("scores", read_number),
         member.list("checked_sizes", read_numbers), member.list("failed_sizes", read_numbers),
         member.required("not_sanitized", read_string),
         member.required("local_bytes", read_count)});
    if (front.members.back().scores.size() != front.objectives.size()) {
      throw member.error("'scores' must hold a number for each objective");
    }
  });
  return front;
}

/// `entry` comes with its problem and device.
BestEntry read_entry(const Json& json, Place place, BestEntry entry) {
  static const std::vector<std::string> keys = {
      "sizes",        "config",          "time_ms",       "default",     "default_time_ms",
      "speedup",      "checked_sizes",   "local_bytes",   "measured_at", "rivals",
      "failed_sizes", "outputs_checked", "not_sanitized", "input_hash",  "program_hash",
      "serves",       "requirement",     "metrics",       "front"};
  const auto time = [&](const Json& value, Place where) {
    return read_time(value, where, entry.device);
  };
  const JsonObject object(json, place, keys);
  entry.plan.sizes = object.required("sizes", read_numbers);
  entry.config = object.required("config", read_config);
  entry.time_ms = object.required("time_ms", time);
  entry.default_config = object.required("default", read_config);
  entry.default_time_ms = object.optional("default_time_ms", time);
  if (object.has("speedup")) entry.speedup = object.required("speedup", read_speedup);
  entry.checked_sizes = object.list("checked_sizes", read_numbers);
  entry.failed_sizes = object.list("failed_sizes", read_numbers);
  entry.outputs_checked = object.optional("outputs_checked", read_flag).value_or(true);
  entry.not_sanitized = object.optional("not_sanitized", read_string).value_or("");
  entry.identity.input_hash = object.optional("input_hash", read_string).value_or("");
  entry.identity.program_hash = object.optional("program_hash", read_string).value_or("");
  entry.local_bytes = object.optional("local_bytes", read_count).value_or(0);
  entry.measured_at = object.required("measured_at", read_string);
  entry.requirement = object.optional("requirement", read_string).value_or("");
  entry.metrics = object.optional("metrics", read_metrics).value_or(Scope());
  entry.front = object.optional("front", read_front).value_or(Front());
  if (object.has("rivals")) read_rivals(object.at("rivals"), object.place("rivals"), entry);
  if (object.has("serves")) read_serves(object, entry);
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

void read_failures(const Json& json, Place place, const DeviceInfo& device,
                   std::vector<KnownFailure>& failures) {
  const JsonObject object(json, place,
                          {"sizes", "status", "disqualified", "measured_at", "configs"});
  KnownFailure failure{device,
                       {},
                       object.required("sizes", read_numbers),
                       object.required("status", read_string),
                       object.optional("disqualified", read_flag).value_or(false),
                       object.required("measured_at", read_string)};
  for_each_item(object, "configs", [&](const Json& config, Place config_place) {
    const std::string text = read_string(config, config_place);
    failure.config = at_place(config_place, [&] { return config_from_text(text); });
    failures.push_back(failure);
  });
}

void read_identity(const JsonObject& problem, BestEntry& entry) {
  problem.for_each_member("identity", [&](Place part, const Json& json, Place place) {
    entry.identity.parts[part] = read_string(json, place);
  });
  problem.for_each_member("headers", [&](Place path, const Json& json, Place place) {
    entry.identity.headers[path] = read_string(json, place);
  });
  for (const std::string& file : problem.list("files", read_string))
    entry.problem_files.insert(file);
  entry.stale = problem.optional("stale", read_flag).value_or(false);
}

ProblemBests read_problem(const Json& json, Place place) {
  const JsonObject problem(json, place,
                           {"name", "source_hash", "objective", "plan", "devices", "identity",
                            "headers", "files", "stale", "pick"});
  const Json& plan = problem.at("plan");
  BestEntry blank{at_place(problem.place("plan"), [&] { return plan.get<Plan>(); }),
                  problem.required("source_hash", read_string),
                  problem.optional("objective", read_string).value_or("")};
  blank.plan.name = problem.required("name", read_string);
  blank.pick = problem.optional("pick", read_string).value_or("");
  read_identity(problem, blank);
  const auto failures = std::make_shared<std::vector<KnownFailure>>();
  blank.failures = failures;
  ProblemBests entries;
  for_each_item(problem, "devices", [&](const Json& device_json, Place device_place) {
    const JsonObject device(
        device_json, device_place,
        {"name", "vendor", "platform", "driver", "type", "properties", "bests", "failures"});
    blank.device = read_device(device);
    for_each_item(device, "bests", [&](const Json& entry, Place entry_place) {
      entries.push_back(read_entry(entry, entry_place, blank));
    });
    if (!device.has("failures")) return;
    for_each_item(device, "failures", [&](const Json& failure, Place failure_place) {
      read_failures(failure, failure_place, blank.device, *failures);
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
