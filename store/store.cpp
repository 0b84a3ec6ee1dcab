#include "ocltune/store/store.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "ocltune/runtime/best_entry_json.hpp"
#include "ocltune/runtime/hash.hpp"
#include "ocltune/store/migrations.hpp"

namespace ocltune {
namespace {

namespace fs = std::filesystem;
using Row = Database::Row;

template <typename Item>
Item parsed(std::string_view text) {
  return parse_json(text).get<Item>();
}

/// JSON holds null for a metric that is not finite, which no objective can use.
Scope metrics_in(const Json& json) {
  Scope metrics;
  for (const auto& member : json.items()) {
    metrics[member.key()] =
        member.value().is_null() ? Value(std::nan("")) : member.value().get<Value>();
  }
  return metrics;
}

std::string place_of(const BestEntry& entry) {
  const std::vector<std::string> parts = {
      entry.plan.name, entry.source_hash,       launch_hash(entry.plan), to_text(entry.plan.sizes),
      entry.objective, entry.device.identity(), entry.device.driver};
  return content_hash(json_text(parts));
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
  if (has_tables_) return &*database_;
  std::error_code missing;
  if (!database_ && fs::exists(file_, missing)) database_.emplace(file_);
  if (!database_ || format_version(*database_) == 0) return nullptr;
  try {
    migrate(*database_);
  } catch (const Unwritable& error) {
    database_->switch_to_copy([&] { migrate(*database_); }, error);
  }
  has_tables_ = true;
  return &*database_;
}

Database& Store::writable() {
  if (readable() != nullptr) return *database_;
  std::error_code reported_by_open;
  fs::create_directories(file_.parent_path(), reported_by_open);
  if (!database_) database_.emplace(file_);
  migrate(*database_);
  has_tables_ = true;
  return *database_;
}

void Store::transaction(const std::function<void()>& action) { writable().transaction(action); }

std::vector<Trial> Store::trials(const Study& study, std::optional<std::size_t> most) {
  std::vector<Trial> found;
  if (readable() == nullptr) return found;
  database_->run(
      R"(SELECT config, status, time_ms, bound_ms, cost_ms, metrics, detail, failed_sizes, verified,
                runs
         FROM trials WHERE study = (SELECT id FROM studies WHERE key = ?) ORDER BY id DESC LIMIT ?)",
      {study.key, most ? static_cast<std::int64_t>(*most) : -1}, [&](const Row& row) {
        found.push_back({parsed<Config>(row.text(0)), parse_status(row.text(1)), row.real(2),
                         row.real(3), row.real(4).value(), metrics_in(parse_json(row.text(5))),
                         std::string(row.text(6)), parsed<std::optional<Scope>>(row.text(7)),
                         row.integer(8) == study.checks, true, study.sizes});
        for (const Json& run : parse_json(row.text(9)))
          found.back().runs.push_back(metrics_in(run));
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
                                failed_sizes, verified, runs)
           SELECT (SELECT id FROM trials WHERE study = studies.id AND config = ?2),
                  id, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11
           FROM studies WHERE key = ?1)",
        {study.key, json_text(trial.config), std::string(status_name(trial.status)), trial.time_ms,
         trial.bound_ms, std::optional(trial.cost_ms), json_text(trial.metrics), trial.detail,
         json_text(trial.failed_sizes), trial.verified ? study.checks : 0, json_text(trial.runs)});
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
