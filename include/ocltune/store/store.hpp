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

/// Says what is wrong, if the locks of the store's file system do not work across hosts. Call it
/// before the store is opened.
std::optional<std::string> lock_caution(const std::filesystem::path& store);

/// What a trial shows to be wrong, if anything. `sizes` are those that it was tried for.
std::vector<KnownFailure> failures_in(const Trial& trial, const Scope& sizes,
                                      const DeviceInfo& device);

/// Every trial, the best configurations, and what is known to fail. Several processes may share
/// one. The file is created by the first write, so reading and bad input leave no trace.
class Store {
 public:
  /// Throws Error for a damaged file, another program's, or one from a newer ocltune.
  explicit Store(std::filesystem::path file);

  /// In the order of their first measuring, marked as reused. `most` keeps the latest.
  std::vector<Trial> trials(const Study& study, std::optional<std::size_t> most = std::nullopt);
  /// Those of a problem, the latest first.
  std::vector<Study> studies(const std::string& name);
  /// Those that began in format version 1, the last that was worked on first.
  std::vector<Study> version_1_studies(const std::string& name);
  /// Commits a trial, in place of an earlier one of the same configuration, and its failure.
  void record(const Study& study, const Trial& trial);
  void remove_trial(const Study& study, const Config& config);

  /// Of the problems with one name, or of all. Entries come with their problem's failures.
  std::vector<BestEntry> bests(const std::optional<std::string>& name = std::nullopt);
  /// The entry in the place of `entry`: the same problem_id(), sizes, objective,
  /// device and driver.
  std::optional<BestEntry> best_in_place_of(const BestEntry& entry);
  /// One whose outputs were not checked does not displace one whose outputs were.
  void put_best(const BestEntry& entry);
  void remove_best(const BestEntry& entry);

  /// They stay when trials are replaced and entries are removed.
  std::vector<KnownFailure> failures(const ProblemKey& problem, bool same_input = false);
  /// Those of every problem that the entry may belong to.
  std::vector<KnownFailure> failures_of(const BestEntry& entry);
  void add_failures(const ProblemKey& problem, const std::vector<KnownFailure>& failures);
  /// Those on the study's device and driver.
  void remove_failures(const Study& study, const Config& config, const Scope& sizes);

  /// What searches of other problems on the study's platform and type of device learned of
  /// launches in general: one list of weights for each of the `most` latest.
  std::vector<std::vector<float>> preferences(const Study& study, std::size_t most);
  void put_preference(const Study& study, const std::vector<float>& weights);

  /// What `probe` measured on this device and driver, by name.
  std::optional<Scope> limits(const DeviceInfo& device);
  void put_limits(const DeviceInfo& device, const Scope& figures);

  /// All or nothing.
  void transaction(const std::function<void()>& action);

 private:
  /// Null while there is nothing to read.
  Database* readable();
  Database& writable();
  /// 0 if there is none.
  std::int64_t id_of(const Study& study);
  std::int64_t id_to_write(const Study& study);

  std::filesystem::path file_;
  std::optional<Database> database_;
  bool has_tables_ = false;
};

}  // namespace ocltune
