#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/problem/trial.hpp"
#include "ocltune/runtime/best_entry.hpp"
#include "ocltune/store/database.hpp"
#include "ocltune/store/study.hpp"

namespace ocltune {

/// $OCLTUNE_STORE, else ocltune/store.db under $XDG_DATA_HOME or ~/.local/share.
std::filesystem::path default_store_path();

/// Every trial, and the best configurations. Several processes may share one.
/// The file is created by the first write, so reading and bad input leave no trace.
class Store {
 public:
  /// Throws Error for a damaged file, another program's, or one from a newer ocltune.
  explicit Store(std::filesystem::path file);

  /// In the order of their first measuring, marked as reused. `most` keeps the latest.
  std::vector<Trial> trials(const Study& study, std::optional<std::size_t> most = std::nullopt);
  /// Those of a problem, the latest first.
  std::vector<Study> studies(const std::string& name);
  /// Commits a trial, in place of an earlier one of the same configuration.
  void record(const Study& study, const Trial& trial);
  void remove_trial(const Study& study, const Config& config);

  /// Of one problem, or of all.
  std::vector<BestEntry> bests(const std::optional<std::string>& name = std::nullopt);
  /// The entry in the place of `entry`: the same problem, source, launches, sizes, objective,
  /// device and driver.
  std::optional<BestEntry> best_in_place_of(const BestEntry& entry);
  void put_best(const BestEntry& entry);
  void remove_best(const BestEntry& entry);

  /// What `probe` measured on this device and driver, by name.
  std::optional<Scope> limits(const DeviceInfo& device);
  void put_limits(const DeviceInfo& device, const Scope& figures);

  /// All or nothing.
  void transaction(const std::function<void()>& action);

 private:
  /// Null while there is nothing to read.
  Database* readable();
  Database& writable();

  std::filesystem::path file_;
  std::optional<Database> database_;
  bool has_tables_ = false;
};

}  // namespace ocltune
