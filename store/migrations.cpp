#include "ocltune/store/migrations.hpp"

#include <array>
#include <string>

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

void migrate_to_version_2(Database& database) {
  database.run("ALTER TABLE trials ADD COLUMN runs TEXT NOT NULL DEFAULT '[]'");
  // Version 1 stored a configuration as failed where only the objective had no value for it, and
  // kept no time. Nothing but the detail tells these apart. They are measured again.
  database.run(R"(DELETE FROM trials WHERE status IN ('launch_error', 'wrong_result') AND
                  (detail LIKE 'objective: %' OR detail = 'the objective is not a finite number'))");
}

/// The step at index N leads from version N to the next. A new store takes them all.
constexpr std::array steps = {create_version_1, migrate_to_version_2};
constexpr std::int64_t current_version = steps.size();

}  // namespace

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
