#include "ocltune/store/store.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "ocltune/runtime/best_entry_json.hpp"
#include "ocltune/runtime/hash.hpp"

namespace ocltune {
namespace {

namespace fs = std::filesystem;
using Row = Database::Row;

constexpr std::int64_t application_id = 0x4F434C54;  // "OCLT"
constexpr std::int64_t schema_version = 1;

constexpr std::array schema = {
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
         measured_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, PRIMARY KEY (device, driver)))"};

template <typename Item>
Item parsed(std::string_view text) {
  return parse_json(text).get<Item>();
}

std::string place_of(const BestEntry& entry) {
  const std::vector<std::string> parts = {
      entry.plan.name, entry.source_hash,       launch_hash(entry.plan), to_text(entry.plan.sizes),
      entry.objective, entry.device.identity(), entry.device.driver};
  return content_hash(json_text(parts));
}

/// False for a database without any table.
bool check_format(Database& database, const fs::path& file) {
  if (database.integer("SELECT count(*) FROM sqlite_master") == 0) return false;
  if (database.integer("PRAGMA application_id") != application_id) {
    throw Error(file.string() +
                " is another program's database; name an ocltune store with --store");
  }
  if (const std::int64_t found = database.integer("PRAGMA user_version"); found != schema_version) {
    throw Error("the store " + file.string() + " has format version " + std::to_string(found) +
                ", and this ocltune knows version " + std::to_string(schema_version) +
                "; use a newer ocltune");
  }
  return true;
}

}  // namespace

fs::path default_store_path() {
  const auto variable = [](const char* name) {
    const char* value = std::getenv(name);
    return fs::path(value != nullptr ? value : "");
  };
  if (!variable("OCLTUNE_STORE").empty()) return variable("OCLTUNE_STORE");
  const fs::path data = variable("XDG_DATA_HOME");
  return (data.empty() ? variable("HOME") / ".local/share" : data) / "ocltune/store.db";
}

Store::Store(fs::path file) : file_(std::move(file)) { readable(); }

Database* Store::readable() {
  std::error_code missing;
  if (!database_ && fs::exists(file_, missing)) database_.emplace(file_);
  if (database_ && !has_tables_) has_tables_ = check_format(*database_, file_);
  return has_tables_ ? &*database_ : nullptr;
}

Database& Store::writable() {
  if (readable() != nullptr) return *database_;
  std::error_code reported_by_open;
  fs::create_directories(file_.parent_path(), reported_by_open);
  if (!database_) database_.emplace(file_);
  database_->transaction([&] {
    if (check_format(*database_, file_)) return;
    for (const char* statement : schema) database_->run(statement);
    database_->run("PRAGMA application_id = " + std::to_string(application_id));
    database_->run("PRAGMA user_version = " + std::to_string(schema_version));
  });
  has_tables_ = true;
  return *database_;
}

void Store::transaction(const std::function<void()>& action) { writable().transaction(action); }

std::vector<Trial> Store::trials(const Study& study, std::optional<std::size_t> most) {
  std::vector<Trial> found;
  if (readable() == nullptr) return found;
  database_->run(
      R"(SELECT config, status, time_ms, bound_ms, cost_ms, metrics, detail, failed_sizes, verified
         FROM trials WHERE study = (SELECT id FROM studies WHERE key = ?) ORDER BY id DESC LIMIT ?)",
      {study.key, most ? static_cast<std::int64_t>(*most) : -1}, [&](const Row& row) {
        found.push_back({parsed<Config>(row.text(0)), parse_status(row.text(1)), row.real(2),
                         row.real(3), row.real(4).value(), parsed<Scope>(row.text(5)),
                         std::string(row.text(6)), parsed<std::optional<Scope>>(row.text(7)),
                         row.integer(8) == study.checks, true});
        if (found.back().status == Status::ok && !found.back().time_ms) {
          throw Error("a trial lacks its time");
        }
      });
  std::ranges::reverse(found);
  return found;
}

std::vector<Study> Store::studies(const std::string& name) {
  std::vector<Study> found;
  if (readable() == nullptr) return found;
  database_->run("SELECT key, version, sizes, device FROM studies WHERE name = ? ORDER BY id DESC",
                 {name}, [&](const Row& row) {
                   found.push_back({std::string(row.text(0)), name, std::string(row.text(1)),
                                    parsed<Scope>(row.text(2)), parsed<DeviceInfo>(row.text(3))});
                 });
  return found;
}

void Store::record(const Study& study, const Trial& trial) {
  transaction([&] {
    database_->run(
        "INSERT OR IGNORE INTO studies (key, name, version, sizes, device) VALUES (?, ?, ?, ?, ?)",
        {study.key, study.name, study.version, json_text(study.sizes), json_text(study.device)});
    database_->run(
        R"(REPLACE INTO trials (id, study, config, status, time_ms, bound_ms, cost_ms, metrics, detail,
                                failed_sizes, verified)
           SELECT (SELECT id FROM trials WHERE study = studies.id AND config = ?2),
                  id, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10
           FROM studies WHERE key = ?1)",
        {study.key, json_text(trial.config), std::string(status_name(trial.status)), trial.time_ms,
         trial.bound_ms, std::optional(trial.cost_ms), json_text(trial.metrics), trial.detail,
         json_text(trial.failed_sizes), trial.verified ? study.checks : 0});
  });
}

void Store::remove_trial(const Study& study, const Config& config) {
  writable().run(
      "DELETE FROM trials WHERE config = ? AND study = (SELECT id FROM studies WHERE key = ?)",
      {json_text(config), study.key});
}

std::vector<BestEntry> Store::bests(const std::optional<std::string>& name) {
  std::vector<BestEntry> found;
  if (readable() == nullptr) return found;
  const auto add = [&](const Row& row) { found.push_back(parsed<BestEntry>(row.text(0))); };
  if (name) {
    database_->run("SELECT entry FROM bests WHERE name = ?", {*name}, add);
  } else {
    database_->run("SELECT entry FROM bests ORDER BY name", {}, add);
  }
  return found;
}

std::optional<BestEntry> Store::best_in_place_of(const BestEntry& entry) {
  std::optional<BestEntry> found;
  if (readable() == nullptr) return found;
  database_->run("SELECT entry FROM bests WHERE place = ?", {place_of(entry)},
                 [&](const Row& row) { found = parsed<BestEntry>(row.text(0)); });
  return found;
}

void Store::put_best(const BestEntry& entry) {
  writable().run("REPLACE INTO bests VALUES (?, ?, ?)",
                 {place_of(entry), entry.plan.name, json_text(entry)});
}

void Store::remove_best(const BestEntry& entry) {
  if (readable() != nullptr) database_->run("DELETE FROM bests WHERE place = ?", {place_of(entry)});
}

std::optional<Scope> Store::limits(const DeviceInfo& device) {
  std::optional<Scope> found;
  if (readable() == nullptr) return found;
  database_->run("SELECT figures FROM limits WHERE device = ? AND driver = ?",
                 {device.identity(), device.driver},
                 [&](const Row& row) { found = parsed<Scope>(row.text(0)); });
  return found;
}

void Store::put_limits(const DeviceInfo& device, const Scope& figures) {
  writable().run("REPLACE INTO limits (device, driver, figures) VALUES (?, ?, ?)",
                 {device.identity(), device.driver, json_text(figures)});
}

}  // namespace ocltune
