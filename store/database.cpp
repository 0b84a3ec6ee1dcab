#include "ocltune/store/database.hpp"

#include <sqlite3.h>

#include "ocltune/space/error.hpp"
#include "ocltune/store/file_lock.hpp"

namespace ocltune {
namespace {

constexpr int wait_for_other_writers_ms = 60'000;

std::string mend_for(int code) {
  switch (code) {
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      return "it is damaged or no ocltune store, and was left as it is; restore a copy, or name "
             "another with --store";
    case SQLITE_FULL:
    case SQLITE_IOERR:
      return "check that the disk is not full; what was stored before is safe, and the same "
             "command resumes";
    case SQLITE_BUSY:
      return "another program keeps it locked";
    default:
      return "check the path and its permissions, or name another with --store";
  }
}

int bind_parameter(sqlite3_stmt* statement, int index, const Database::Parameter& parameter) {
  if (const auto* text = std::get_if<std::string>(&parameter)) {
    return sqlite3_bind_text64(statement, index, text->data(), text->size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }
  if (const auto* whole = std::get_if<std::int64_t>(&parameter)) {
    return sqlite3_bind_int64(statement, index, *whole);
  }
  const auto real = std::get<std::optional<double>>(parameter);
  return real ? sqlite3_bind_double(statement, index, *real) : sqlite3_bind_null(statement, index);
}

}  // namespace

std::string_view Database::Row::text(int column) const {
  const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
  return {text, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

std::optional<double> Database::Row::real(int column) const {
  if (sqlite3_column_type(statement_, column) == SQLITE_NULL) return std::nullopt;
  return sqlite3_column_double(statement_, column);
}

std::int64_t Database::Row::integer(int column) const {
  return sqlite3_column_int64(statement_, column);
}

Database::Database(const std::filesystem::path& file)
    : name_(file),
      // An absolute path cannot be taken for ":memory:" or a URI.
      file_(std::filesystem::absolute(file)),
      reconnects_(mount_without_shared_locks(file).has_value()),
      connection_(nullptr, sqlite3_close) {
  in_turn([] {});
}

void Database::connect() {
  const auto open = [&](const char* file_system) {
    statements_.clear();
    sqlite3* opened = nullptr;
    const int code = sqlite3_open_v2(file_.c_str(), &opened,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, file_system);
    connection_.reset(opened);
    check(code);
  };
  open(nullptr);
  if (refuses_locks(file_)) open("unix-none");
  // The rollback journal stays: a write-ahead log does not work on a network file system.
  sqlite3_busy_timeout(connection_.get(), wait_for_other_writers_ms);
}

void Database::in_turn(const std::function<void()>& action) {
  if (lock_ != nullptr) lock_->refresh();
  if (lock_ != nullptr || write_refusal_) return action();
  FileLock lock(file_);
  if (!connection_ || reconnects_) connect();
  lock_ = &lock;
  try {
    action();
  } catch (...) {
    lock_ = nullptr;
    throw;
  }
  lock_ = nullptr;
}

void Database::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_DONE) return;
  if (code == SQLITE_READONLY && write_refusal_) throw Unwritable(*write_refusal_);
  const std::string message =
      "the store " + name_ + ": " + sqlite3_errmsg(connection_.get()) + "; " + mend_for(code);
  if (code == SQLITE_READONLY || code == SQLITE_CANTOPEN || code == SQLITE_FULL) {
    throw Unwritable(message);
  }
  throw Error(message);
}

void Database::switch_to_copy(const std::function<void()>& prepare_copy,
                              const Unwritable& refusal) {
  in_turn([&] {
    statements_.clear();
    sqlite3_int64 size = 0;
    unsigned char* bytes = sqlite3_serialize(connection_.get(), "main", &size, 0);
    if (bytes == nullptr) throw refusal;
    // This byte of the header can mark a file as read-only.
    constexpr std::size_t write_version_offset = 18;
    bytes[write_version_offset] = 1;
    check(sqlite3_deserialize(connection_.get(), "main", bytes, size, size,
                              SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE));
  });
  write_refusal_ = refusal.what();
  prepare_copy();
  run("PRAGMA query_only = ON");
}

sqlite3_stmt* Database::prepare(const std::string& sql) {
  if (const auto found = statements_.find(sql); found != statements_.end()) {
    return found->second.get();
  }
  sqlite3_stmt* prepared = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr));
  statements_.emplace(sql, Statement(prepared, sqlite3_finalize));
  return prepared;
}

void Database::run(const std::string& sql, const std::vector<Parameter>& parameters,
                   const std::function<void(const Row&)>& on_row) {
  in_turn([&] { execute(sql, parameters, on_row); });
}

void Database::execute(const std::string& sql, const std::vector<Parameter>& parameters,
                       const std::function<void(const Row&)>& on_row) {
  sqlite3_stmt* const prepared = prepare(sql);
  // A statement that is not reset keeps its lock on the file.
  const Statement in_use(prepared, sqlite3_reset);
  int index = 0;
  for (const Parameter& parameter : parameters) check(bind_parameter(prepared, ++index, parameter));
  int code = SQLITE_OK;
  while ((code = sqlite3_step(prepared)) == SQLITE_ROW) {
    if (lock_ != nullptr) lock_->refresh();
    try {
      if (on_row) on_row(Row(prepared));
    } catch (const std::exception& error) {
      throw Error("the store " + name_ + ": " + error.what() + "; " + mend_for(SQLITE_CORRUPT));
    }
  }
  check(code);
}

std::int64_t Database::integer(const std::string& sql, const std::vector<Parameter>& parameters) {
  std::int64_t result = 0;
  run(sql, parameters, [&](const Row& row) { result = row.integer(0); });
  return result;
}

void Database::transaction(const std::function<void()>& action) {
  if (sqlite3_get_autocommit(connection_.get()) == 0) return action();
  in_turn([&] {
    run("BEGIN IMMEDIATE");
    try {
      action();
      run("COMMIT");
    } catch (...) {
      sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
      throw;
    }
  });
}

}  // namespace ocltune
