#include "ocltune/store/migrations.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string>

#include "ocltune/problem/problem_file.hpp"
#include "ocltune/runtime/best_entry_json.hpp"
#include "ocltune/runtime/device_match.hpp"
#include "ocltune/runtime/hash.hpp"
#include "ocltune/store/best_tables.hpp"
#include "ocltune/store/store.hpp"

namespace ocltune {
namespace {

constexpr std::int64_t application_id = 0x4F434C54;  // "OCLT"

void create_version_1(Database& database) {
  for (const char* statement : {
           R"(CREATE TABLE studies (
         id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, name TEXT NOT NULL,
         version TEXT NOT NULL, sizes TEXT NOT NULL, device TEXT NOT NULL))",
           "CREATE INDEX studies_by_name ON studies (name)",
           R"(CREATE TABLE trials (
         id INTEGER PRIMARY KEY, study INTEGER NOT NULL REFERENCES studies, config TEXT NOT NULL,
         status TEXT NOT NULL, time_ms REAL, bound_ms REAL, cost_ms REAL NOT NULL,
         metrics TEXT NOT NULL, detail TEXT NOT NULL, failed_sizes TEXT NOT NULL,
         verified INTEGER NOT NULL, measured_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
         UNIQUE (study, config)))",
           "CREATE TABLE bests (place TEXT PRIMARY KEY, name TEXT NOT NULL, entry TEXT NOT NULL)",
           "CREATE INDEX bests_by_name ON bests (name)",
           R"(CREATE TABLE limits (
         device TEXT NOT NULL, driver TEXT NOT NULL, figures TEXT NOT NULL,
         measured_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, PRIMARY KEY (device, driver)))"}) {
    database.run(statement);
  }
  database.run("PRAGMA application_id = " + std::to_string(application_id));
}

/// Places are computed anew. Where the Linux kernel's release alone kept two apart, the later
/// stays.
std::vector<BestEntry> move_bests(Database& database) {
  std::vector<BestEntry> entries;
  database.run("SELECT entry FROM bests", {}, [&](const Database::Row& row) {
    entries.push_back(parse_json(row.text(0)).get<BestEntry>());
  });
  std::ranges::sort(entries, {}, &BestEntry::measured_at);
  database.run("DELETE FROM bests");
  for (const BestEntry& entry : entries) write_best(database, entry);
  return entries;
}

void rename_probed_devices(Database& database) {
  std::vector<std::string> devices;
  database.run("SELECT device FROM limits ORDER BY measured_at", {},
               [&](const Database::Row& row) { devices.emplace_back(row.text(0)); });
  for (const std::string& device : devices) {
    database.run("UPDATE OR REPLACE limits SET device = ? WHERE device = ?",
                 {without_kernel_release(device), device});
  }
}

/// Only the last study at each setting counts, and only if something worked in it: the others may
/// have had a wrong reference.
void collect_failures(Database& database, const std::vector<BestEntry>& entries) {
  std::map<std::array<std::string, 2>, ProblemKey> problems;
  for (const BestEntry& entry : entries) {
    const std::string& name = entry.plan.name;
    for (const std::string& workload :
         {std::string(kernel_workload_name), std::string(command_workload_name),
          name.substr(0, name.find('-'))}) {
      problems[{name, version_1_of(workload, entry.source_hash, entry.plan)}] = key_of(entry);
    }
  }
  const auto add = [&](const Database::Row& row) {
    const auto problem = problems.find({std::string(row.text(0)), std::string(row.text(1))});
    if (problem == problems.end()) return;
    const Trial trial{.config = parse_json(row.text(4)).get<Config>(),
                      .status = parse_status(row.text(5)),
                      .failed_sizes = parse_json(row.text(6)).get<std::optional<Scope>>()};
    for (KnownFailure& failure : failures_in(trial, parse_json(row.text(2)).get<Scope>(),
                                             parse_json(row.text(3)).get<DeviceInfo>())) {
      failure.measured_at = row.text(7);
      write_failure(database, problem->second, failure);
    }
  };
  database.run(
      R"(WITH ranked AS (SELECT *, row_number() OVER (PARTITION BY name, version, sizes, device
                                                      ORDER BY last_trial DESC, id DESC) AS place
                         FROM studies)
         SELECT name, version, sizes, device, config, status, failed_sizes,
                strftime('%Y-%m-%dT%H:%M:%fZ', measured_at)
         FROM ranked JOIN trials ON study = ranked.id
         WHERE place = 1 AND status NOT IN ('ok', 'too_slow')
               AND study IN (SELECT study FROM trials WHERE status = 'ok'))",
      {}, add);
}

void migrate_to_version_2(Database& database) {
  database.run("ALTER TABLE studies ADD COLUMN format INTEGER NOT NULL DEFAULT 1");
  database.run("ALTER TABLE studies ADD COLUMN preference TEXT");
  // When version 1 last worked on the study. That tells which one an entry of its time came from.
  database.run("ALTER TABLE studies ADD COLUMN last_trial TEXT");
  database.run(
      "UPDATE studies SET last_trial = (SELECT max(measured_at) FROM trials WHERE study = "
      "studies.id)");
  database.run(R"(CREATE TABLE failures (
         problem TEXT NOT NULL, device TEXT NOT NULL, driver TEXT NOT NULL, sizes TEXT NOT NULL,
         config TEXT NOT NULL, disqualified INTEGER NOT NULL, status TEXT NOT NULL,
         is_fault INTEGER NOT NULL, code TEXT NOT NULL, input TEXT NOT NULL,
         device_info TEXT NOT NULL, measured_at TEXT NOT NULL,
         PRIMARY KEY (problem, device, driver, sizes, config, disqualified)))");
  database.run("CREATE INDEX failures_by_code ON failures (code)");
  database.run("ALTER TABLE trials ADD COLUMN runs TEXT NOT NULL DEFAULT '[]'");
  // Version 1 stored a configuration as failed where only the objective had no value for it, and
  // kept no time. Nothing but the detail tells these apart. They are measured again.
  database.run(R"(DELETE FROM trials WHERE status IN ('launch_error', 'wrong_result') AND
                  (detail LIKE 'objective: %' OR detail = 'the objective is not a finite number'))");
  collect_failures(database, move_bests(database));
  rename_probed_devices(database);
}

/// The step at index N leads from version N to the next. A new store takes them all.
constexpr std::array steps = {create_version_1, migrate_to_version_2};
constexpr std::int64_t current_version = steps.size();

}  // namespace

std::string version_1_of(const std::string& workload, const std::string& source_hash, Plan plan) {
  for (const ParameterSpec& parameter : plan.space.parameters) {
    if (!plan.unroll_factors.contains(parameter.name)) continue;
    plan.space.defines.push_back({parameter.name + "_only_unrolls", Expression::constant(1)});
  }
  return content_hash(workload + source_hash + launch_hash(plan));
}

std::int64_t format_version(Database& database) {
  if (database.integer("SELECT count(*) FROM sqlite_master") == 0) return 0;
  const std::int64_t version = database.integer("PRAGMA user_version");
  if (database.integer("PRAGMA application_id") != application_id || version < 1) {
    throw Error(database.name() +
                " is another program's database; name an ocltune store with --store");
  }
  if (version > current_version) {
    throw Error("the store " + database.name() + " has format version " + std::to_string(version) +
                ", and this ocltune knows version " + std::to_string(current_version) +
                "; use a newer ocltune");
  }
  return version;
}

void migrate(Database& database) {
  if (format_version(database) == current_version) return;
  database.transaction([&] {
    for (std::int64_t version = format_version(database); version < current_version; ++version) {
      steps.at(version)(database);
    }
    database.run("PRAGMA user_version = " + std::to_string(current_version));
  });
}

}  // namespace ocltune
