#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ocltune/runtime/device_info.hpp"
#include "ocltune/runtime/plan.hpp"
#include "ocltune/space/shape.hpp"

namespace ocltune {

/// The default's time over the winner's, with a 95 % confidence interval.
struct Speedup {
  double value = 1;
  double low = 1;
  double high = 1;

  bool is_tie() const { return low <= 1 && high >= 1; }
};

/// What decides whether a result is right, beside a problem's source and launches.
struct ProblemIdentity {
  /// A hash for each part, such as "checks" or "data". Empty in an entry of format version 1.
  std::map<std::string, std::string> parts;
  /// As in Problem.
  std::map<std::string, std::string> headers;
  /// For a problem that a program built: hashes of the data that it handed over, and of its own
  /// code. They change from call to call and from build to build, so they tell no problems apart.
  std::string input_hash;
  std::string program_hash;

  bool operator==(const ProblemIdentity&) const = default;
};

/// A configuration that failed in a tuning or a check.
struct KnownFailure {
  DeviceInfo device;
  Config config;
  Scope sizes;
  /// The name of a trial's status, such as "wrong_result".
  std::string status;
  /// It was right at `sizes`, but lost its place there by failing at one of the `check_sizes`.
  bool disqualified = false;
  std::string measured_at;
};

/// A configuration that no other beat in every objective. Its evidence is that of a BestEntry.
struct FrontMember {
  Config config;
  double time_ms = 0;
  Scope metrics;
  /// One for each of the front's objectives.
  std::vector<double> scores;
  std::vector<Scope> checked_sizes;
  std::vector<Scope> failed_sizes;
  std::string not_sanitized;
  std::size_t local_bytes = 0;
};

/// The trade-offs among several objectives.
struct Front {
  std::vector<std::string> objectives;
  /// The best in the first objective comes first.
  std::vector<FrontMember> members;
};

/// The best configuration of one problem, at one size, on one device.
struct BestEntry {
  /// With the name, and the sizes that it was tuned at.
  Plan plan;
  std::string source_hash;
  /// Empty where the time was minimised. Several objectives and a requirement read as in
  /// "time_ms, power_w where error < 0.001".
  std::string objective;
  DeviceInfo device;

  Config config;
  double time_ms = 0;
  Config default_config;
  /// Unset where the default failed.
  std::optional<double> default_time_ms;
  std::optional<Speedup> speedup;
  /// The further sizes at which it gave the right result.
  std::vector<Scope> checked_sizes;
  /// The most local memory that one of its launches took, the kernel's own arrays included.
  std::size_t local_bytes = 0;
  /// Other configurations, by their to_text(), and how many times slower each was. Unset: it
  /// failed.
  std::map<std::string, std::optional<double>> rivals;
  /// ISO 8601 in UTC, so that the later text is the later time.
  std::string measured_at;

  /// The derived sizes at which it gave a wrong result.
  std::vector<Scope> failed_sizes;
  /// False where its outputs were compared with nothing.
  bool outputs_checked = true;
  /// Why Oclgrind did not check it. Empty if it did.
  std::string not_sanitized;

  ProblemIdentity identity;
  /// The problem files that it was tuned from, by which an edit is told from another problem.
  std::set<std::string> problem_files;
  /// Its problem file is known to have been edited since.
  bool stale = false;
  /// All that is known to fail in its problem, on any device. The problem's entries share the list,
  /// which may be null.
  std::shared_ptr<const std::vector<KnownFailure>> failures;

  /// Empty for one objective. Otherwise `config` is its knee.
  Front front;
  /// What it was tuned under, if anything, and the winner's metrics, which meet it.
  std::string requirement;
  Scope metrics;
  /// In a file: what an application gets that picks nothing itself.
  std::string pick;

  /// Set by a sweep: the case of its rule that holds these sizes, and for which `config` was
  /// chosen.
  std::optional<SizeRanges> serves;
};

/// Identifies OpenCL source. Line endings, blank lines and #line directives do not count.
std::string source_hash(std::string_view source);

/// Identifies what a plan builds and launches: its options, defines, launches and scratch counts.
std::string launch_hash(const Plan& plan);

/// Identifies the entry's problem in one version: its name, source, launches and identity.
std::string problem_id(const BestEntry& entry);

}  // namespace ocltune
