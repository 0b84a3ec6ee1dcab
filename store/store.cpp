#include "ocltune/store/store.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "ocltune/runtime/best_entry_json.hpp"
#include "ocltune/store/file_lock.hpp"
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

std::vector<Study> read_studies(Database& database, const std::string& name,
                                const std::string& rest) {
  std::vector<Study> found;
  database.run("SELECT key, version, sizes, device FROM studies WHERE name = ? " + rest, {name},
               [&](const Row& row) {
                 found.push_back({std::string(row.text(0)), name, std::string(row.text(1)),
                                  parsed<Scope>(row.text(2)), parsed<DeviceInfo>(row.text(3))});
               });
  return found;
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

std::optional<std::string> lock_caution(const fs::path& store) {
  std::optional<std::string> cause = mount_without_shared_locks(store);
  if (!cause && (refuses_locks(store) || refuses_locks(fs::absolute(store).parent_path()))) {
    cause = "it refuses them";
  }
  if (!cause) return std::nullopt;
  return "the file system of the store " + store.string() +
         " has no locks that work across hosts (" + *cause +
         "). This ocltune takes turns through a lock file instead, but an older one or another "
         "SQLite program must not use the store at the same time";
}

std::vector<KnownFailure> failures_in(const Trial& trial, const Scope& sizes,
                                      const DeviceInfo& device) {
  if (trial.status == Status::ok || trial.status == Status::too_slow) return {};
  const KnownFailure failure{device, trial.config, sizes, std::string(status_name(trial.status)),
                             false,  now_text()};
  std::vector<KnownFailure> failures = {failure};
  for (const auto& [name, size] : trial.failed_sizes.value_or(Scope{})) {
    failures.front().sizes[name] = size;
  }
  if (failures.front().sizes != sizes) {
    failures.push_back(failure);
    failures.back().disqualified = true;
  }
  return failures;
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

std::int64_t Store::id_of(const Study& study) {
  const std::string by_key = "SELECT id FROM studies WHERE key = ?";
  if (const std::int64_t id = database_->integer(by_key, {study.key})) return id;
  for (const Study& stored : version_1_studies(study.name)) {
    if (is_same_study(stored, study)) return database_->integer(by_key, {stored.key});
  }
  return 0;
}

/// A study of version 1 takes its new key only now, as that needs the problem.
std::int64_t Store::id_to_write(const Study& study) {
  if (const std::int64_t id = id_of(study)) {
    database_->run("UPDATE studies SET key = ?1 WHERE id = ?2 AND key != ?1", {study.key, id});
    return id;
  }
  database_->run(
      "INSERT INTO studies (key, name, version, sizes, device, format) VALUES (?, ?, ?, ?, ?, 2)",
      {study.key, study.name, study.version, json_text(study.sizes), json_text(study.device)});
  return id_of(study);
}

std::vector<Trial> Store::trials(const Study& study, std::optional<std::size_t> most) {
  std::vector<Trial> found;
  if (readable() == nullptr) return found;
  database_->run(
      R"(SELECT config, status, time_ms, bound_ms, cost_ms, metrics, detail, failed_sizes, verified,
                runs
         FROM trials WHERE study = ? ORDER BY id DESC LIMIT ?)",
      {id_of(study), most ? static_cast<std::int64_t>(*most) : -1}, [&](const Row& row) {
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
  if (readable() == nullptr) return {};
  return read_studies(*database_, name, "ORDER BY id DESC");
}

std::vector<Study> Store::version_1_studies(const std::string& name) {
  if (readable() == nullptr) return {};
  return read_studies(*database_, name, "AND format = 1 ORDER BY last_trial DESC, id DESC");
}

void Store::record(const Study& study, const Trial& trial) {
  const auto finite = [](std::optional<double> time_ms) {
    return time_ms ? std::optional(finite_time_ms(*time_ms)) : std::nullopt;
  };
  transaction([&] {
    database_->run(
        R"(REPLACE INTO trials (id, study, config, status, time_ms, bound_ms, cost_ms, metrics, detail,
                                failed_sizes, verified, runs)
           VALUES ((SELECT id FROM trials WHERE study = ?1 AND config = ?2),
                   ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11))",
        {id_to_write(study), json_text(trial.config), std::string(status_name(trial.status)),
         finite(trial.time_ms), finite(trial.bound_ms), finite(trial.cost_ms),
         json_text(trial.metrics), trial.detail, json_text(trial.failed_sizes),
         trial.verified ? study.checks : 0, json_text(trial.runs)});
    // An imported recording is of no known problem.
    if (!study.problem.id.empty())
      add_failures(study.problem, failures_in(trial, study.sizes, study.device));
  });
}

void Store::remove_trial(const Study& study, const Config& config) {
  transaction([&] {
    database_->run("DELETE FROM trials WHERE config = ? AND study = ?",
                   {json_text(config), id_of(study)});
  });
}

std::vector<std::vector<float>> Store::preferences(const Study& study, std::size_t most) {
  std::vector<std::vector<float>> found;
  if (readable() == nullptr) return found;
  database_->run(
      R"(SELECT preference, max(id) AS latest FROM studies
         WHERE preference IS NOT NULL AND name != ? AND json_extract(device, '$.type') = ?
               AND json_extract(device, '$.platform') = ?
         GROUP BY name ORDER BY latest DESC LIMIT ?)",
      {study.name, study.device.type, study.device.platform, static_cast<std::int64_t>(most)},
      [&](const Row& row) { found.push_back(parsed<std::vector<float>>(row.text(0))); });
  return found;
}

void Store::put_preference(const Study& study, const std::vector<float>& weights) {
  transaction([&] {
    database_->run("UPDATE studies SET preference = ? WHERE id = ?",
                   {json_text(weights), id_of(study)});
  });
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
