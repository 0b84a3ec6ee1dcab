#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ocltune/runtime/look_up.hpp"

// A goal is what a tuning was for, as BestEntry::objective words it.
namespace ocltune {

/// Whether it gave up speed or accuracy for something else. Only a pick gets such an entry.
inline bool is_trade_off(const BestEntry& entry) {
  return !entry.front.members.empty() || !entry.requirement.empty();
}

/// Spaces do not count, and an empty goal is "time_ms".
bool is_same_goal(std::string_view left, std::string_view right);

/// What it minimised, without the requirement.
std::vector<std::string> objectives_of(const BestEntry& entry);

/// Whether it is a comparison, or is made of some.
bool is_condition(const Expression& expression);

/// The entry with the member's configuration, measurements and evidence.
BestEntry with_member(BestEntry entry, const FrontMember& member);

/// Which of the results of one goal is wanted.
struct Pick {
  std::string goal;
  /// The index of the objective to be best in. Unset: the knee, or what is nearest to it.
  std::optional<std::size_t> objective;
  std::optional<Expression> limit;
};

/// Reads "knee", an objective or a limit, "NAME where LIMIT", any of these followed by "from GOAL",
/// or a goal. Nothing if none of the entries, which are of one problem, offers that.
/// Throws Error for a limit that is no condition, and where several goals fit equally.
std::optional<Pick> find_pick(std::string_view text, const std::vector<const BestEntry*>& entries);
/// The same, but it throws an Error that names what there is to pick from.
Pick require_pick(std::string_view text, const std::vector<const BestEntry*>& entries);

/// The entry's members that meet the pick's limit, each as an entry, the most wanted first.
std::vector<BestEntry> picked_members(const BestEntry& entry, const Pick& pick);

/// Whether what the pick gives is bound to meet a limit, which the default is not.
inline bool is_limited(const Pick& pick, const BestEntry& entry) {
  return pick.limit || !entry.requirement.empty();
}

/// look_up() among the picked members of `entries`, which are of the pick's goal. A limit is known
/// to hold only on the device and at the sizes where it was measured.
Choice look_up_pick(const Plan& plan, const DeviceInfo& device, std::span<const BestEntry> entries,
                    const Pick& pick, std::span<const KnownFailure> failures = {});

}  // namespace ocltune
