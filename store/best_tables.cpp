#include "ocltune/store/best_tables.hpp"

#include <algorithm>
#include <map>

#include "ocltune/runtime/best_entry_json.hpp"
#include "ocltune/runtime/evidence.hpp"
#include "ocltune/runtime/hash.hpp"
#include "ocltune/runtime/problem_match.hpp"
#include "ocltune/store/store.hpp"

namespace ocltune {
namespace {

using Row = Database::Row;

std::vector<KnownFailure> read_failures(Database& database, const std::string& condition,
                                        const std::vector<Database::Parameter>& parameters) {
  std::vector<KnownFailure> found;
  std::map<std::string, DeviceInfo> devices;
  const auto add = [&](const Row& row) {
    const auto [device, is_new] = devices.try_emplace(std::string(row.text(0)));
    if (is_new) parse_json(row.text(0)).get_to(device->second);
    found.push_back({device->second, parse_json(row.text(1)).get<Config>(),
                     parse_json(row.text(2)).get<Scope>(), std::string(row.text(3)),
                     row.integer(4) != 0, std::string(row.text(5))});
  };
  database.run(
      "SELECT device_info, config, sizes, status, disqualified, measured_at FROM failures WHERE " +
          condition,
      parameters, add);
  return found;
}

/// A problem may have thousands of entries. Where one's plan is that of the last but for its sizes,
/// the plan is not read again, nor is its problem_id() worked out.
std::vector<BestEntry> read_bests(Store& store, Database& database, const std::string& rest,
                                  const std::vector<Database::Parameter>& parameters) {
  std::vector<BestEntry> found;
  std::vector<std::string> ids;
  Json last_plan;
  database.run("SELECT entry FROM bests " + rest, parameters, [&](const Row& row) {
    Json json = parse_json(row.text(0));
    Json& plan = json.at("plan");
    if (!found.empty()) last_plan["sizes"] = plan.at("sizes");
    const bool has_last_plan = !found.empty() && plan == last_plan;
    if (has_last_plan) {
      json.erase("plan");
    } else {
      last_plan = plan;
    }
    BestEntry entry = json.get<BestEntry>();
    if (has_last_plan) {
      entry.plan = found.back().plan;
      entry.plan.sizes = read_sizes(last_plan.at("sizes"), "sizes");
    }
    const bool has_last_id = has_last_plan && entry.identity == found.back().identity &&
                             entry.source_hash == found.back().source_hash;
    ids.push_back(has_last_id ? ids.back() : problem_id(entry));
    found.push_back(std::move(entry));
  });
  std::map<std::string, std::shared_ptr<const std::vector<KnownFailure>>> lists;
  for (std::size_t index = 0; index < found.size(); ++index) {
    auto& list = lists[ids[index]];
    if (!list)
      list = std::make_shared<const std::vector<KnownFailure>>(store.failures_of(found[index]));
    found[index].failures = list;
  }
  return found;
}

}  // namespace

std::string place_of(const BestEntry& entry) {
  return content_hash(json_text({problem_id(entry), to_text(entry.plan.sizes), entry.objective,
                                 entry.device.identity(), entry.device.driver}));
}

void write_best(Database& database, const BestEntry& entry) {
  database.run("REPLACE INTO bests VALUES (?, ?, ?)",
               {place_of(entry), entry.plan.name, json_text(entry)});
}

void write_failure(Database& database, const ProblemKey& problem, const KnownFailure& failure) {
  DeviceInfo device = failure.device;
  device.extensions.clear();
  database.run(
      R"(INSERT INTO failures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT (problem, device, driver, sizes, config, disqualified) DO UPDATE
         SET status = excluded.status, is_fault = excluded.is_fault, input = excluded.input,
             measured_at = excluded.measured_at
         WHERE (excluded.is_fault, excluded.measured_at) > (is_fault, measured_at))",
      {problem.id, device.identity(), device.driver, json_text(failure.sizes),
       json_text(failure.config), std::int64_t{failure.disqualified}, failure.status,
       std::int64_t{is_fault(failure)}, problem.code_id, problem.input, json_text(device),
       failure.measured_at});
}

std::vector<BestEntry> Store::bests(const std::optional<std::string>& name) {
  if (readable() == nullptr) return {};
  return name ? read_bests(*this, *database_, "WHERE name = ?", {*name})
              : read_bests(*this, *database_, "ORDER BY name", {});
}

std::optional<BestEntry> Store::best_in_place_of(const BestEntry& entry) {
  if (readable() == nullptr) return std::nullopt;
  std::vector<BestEntry> found =
      read_bests(*this, *database_, "WHERE place = ?", {place_of(entry)});
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

void Store::put_best(const BestEntry& entry) {
  transaction([&] {
    BestEntry kept = entry;
    for (BestEntry& stored : read_bests(*this, *database_, "WHERE place = ?", {place_of(entry)})) {
      if (is_unchecked_kernel(entry) && stored.outputs_checked) return;
      // Tuning one of a sweep's shapes again leaves its rule whole.
      if (!kept.serves) kept.serves = stored.serves;
      kept.problem_files.merge(stored.problem_files);
    }
    write_best(*database_, kept);
    // They must outlast the entry.
    add_failures(key_of(entry), implied_failures(entry));
  });
}

void Store::remove_best(const BestEntry& entry) {
  if (readable() != nullptr) database_->run("DELETE FROM bests WHERE place = ?", {place_of(entry)});
}

std::vector<KnownFailure> Store::failures(const ProblemKey& problem, bool same_input) {
  if (readable() == nullptr) return {};
  return same_input
             ? read_failures(*database_, "problem = ? AND input = ?", {problem.id, problem.input})
             : read_failures(*database_, "problem = ?", {problem.id});
}

std::vector<KnownFailure> Store::failures_of(const BestEntry& entry) {
  if (readable() == nullptr) return {};
  return is_version_1(entry) ? read_failures(*database_, "code = ?", {code_id(entry)})
                             : failures(key_of(entry));
}

void Store::add_failures(const ProblemKey& problem, const std::vector<KnownFailure>& failures) {
  if (failures.empty()) return;
  transaction([&] {
    for (const KnownFailure& failure : failures) write_failure(*database_, problem, failure);
  });
}

void Store::remove_failures(const Study& study, const Config& config, const Scope& sizes) {
  writable().run(
      "DELETE FROM failures WHERE problem = ? AND device = ? AND driver = ? AND sizes = ? AND "
      "config = ?",
      {study.problem.id, study.device.identity(), study.device.driver, json_text(sizes),
       json_text(config)});
}

}  // namespace ocltune
