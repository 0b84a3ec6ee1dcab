#pragma once

#include <map>
#include <span>

#include "ocltune/runtime/best_entry.hpp"

namespace ocltune {

/// The status of a failure that a version 1 entry records without its cause.
constexpr const char* unknown_failure = "a failure";

/// It shows a fault in the code. Other failures may be due to the machine, or to its limits.
bool is_fault(const KnownFailure& failure);

/// The failures in the entries' lists, each once.
std::vector<KnownFailure> listed_failures(std::span<const BestEntry> entries);
/// Those that the entry's own members tell of, such as `failed_sizes`.
std::vector<KnownFailure> implied_failures(const BestEntry& entry);

/// Where the configurations of one problem passed and failed, and what follows for one device at
/// one setting of the sizes. It refers to all its arguments.
class Evidence {
 public:
  Evidence(const Scope& sizes, const DeviceInfo& device, std::span<const BestEntry> entries,
           std::span<const KnownFailure> further_failures = {});

  /// Why `config` may not be offered on the strength of what passed on `source`, if it may not.
  std::optional<std::string> objection(const Config& config, const DeviceInfo& source);
  /// A default needs no passing check, unless it is known to have a fault.
  std::optional<std::string> objection_to_default(const Config& config);
  /// Its failure at these sizes on this device and driver, in words.
  std::optional<std::string> failure_here(const Config& config);
  bool has_failed_anywhere(const Config& config);

 private:
  struct Pass {
    const BestEntry* entry;
    Scope sizes;
  };
  struct Results {
    std::vector<Pass> passes;
    std::vector<const KnownFailure*> failures;
    /// By the device that the passes are from. Thousands of entries may share a winner.
    std::map<std::string, std::optional<std::string>> objections;
  };

  Results& results_of(const Config& config);
  std::optional<std::string> find_objection(const Config& config, const DeviceInfo& source);
  bool is_here(const DeviceInfo& device) const;
  std::string failure_text(const KnownFailure& failure) const;

  const Scope& sizes_;
  const DeviceInfo& device_;
  std::vector<const BestEntry*> entries_;
  std::vector<KnownFailure> implied_;
  std::vector<const KnownFailure*> failures_;
  std::map<Config, Results> results_;
};

}  // namespace ocltune
