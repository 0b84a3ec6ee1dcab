#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "ocltune/space/error.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace ocltune {

class FileLock;

/// The store, its folder or its disk takes no writes.
class Unwritable : public Error {
 public:
  using Error::Error;
};

/// An SQLite connection that takes turns with those of other processes and hosts. Every fault
/// throws Error, naming the file.
class Database {
 public:
  using Parameter = std::variant<std::string, std::optional<double>, std::int64_t>;

  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    std::string_view text(int column) const;
    std::optional<double> real(int column) const;
    std::int64_t integer(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  /// Creates the file if there is none.
  explicit Database(const std::filesystem::path& file);

  /// Runs one statement, with a value for each "?". `on_row` must not run the same one.
  void run(const std::string& sql, const std::vector<Parameter>& parameters = {},
           const std::function<void(const Row&)>& on_row = {});
  /// The first column of the last row; 0 where there is none.
  std::int64_t integer(const std::string& sql, const std::vector<Parameter>& parameters = {});
  /// All or nothing, with other writers kept out. Inside another, it joins that one.
  void transaction(const std::function<void()>& action);
  /// Leaves the file for a private copy of it, which `prepare_copy` may change. Every later write
  /// throws `refusal`.
  void switch_to_copy(const std::function<void()>& prepare_copy, const Unwritable& refusal);

  const std::string& name() const { return name_; }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>;

  void connect();
  /// Runs `action` while no other process uses the file.
  void in_turn(const std::function<void()>& action);
  void execute(const std::string& sql, const std::vector<Parameter>& parameters,
               const std::function<void(const Row&)>& on_row);
  void check(int code) const;
  sqlite3_stmt* prepare(const std::string& sql);

  std::string name_;
  std::filesystem::path file_;
  /// Without locks, a network file system may show another host's writes only on opening.
  bool reconnects_;
  /// Set during a turn.
  FileLock* lock_ = nullptr;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::map<std::string, Statement> statements_;
  std::optional<std::string> write_refusal_;
};

}  // namespace ocltune
