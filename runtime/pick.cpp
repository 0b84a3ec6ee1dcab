#include "ocltune/runtime/pick.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "ocltune/runtime/device_match.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/space/language/syntax_tree.hpp"

namespace ocltune {
namespace {

constexpr std::string_view where = " where ";

/// What stands before and after the first `word`.
std::pair<std::string_view, std::string_view> split_at(std::string_view text,
                                                       std::string_view word) {
  const std::size_t at = text.find(word);
  if (at == std::string_view::npos) return {text, {}};
  return {text.substr(0, at), text.substr(at + word.size())};
}

std::optional<Expression> as_condition(std::string_view text) {
  try {
    const Expression expression(text);
    return is_condition(expression) ? std::optional(expression) : std::nullopt;
  } catch (const Error&) {
    // It may still be a name, such as "time_ms on DEVICE".
    return std::nullopt;
  }
}

Scope scope_of(const BestEntry& entry, const FrontMember& member) {
  Scope scope =
      full_scope(entry.plan.space, constants_of(entry.plan.sizes, entry.device), member.config);
  scope["time_ms"] = member.time_ms;
  for (const auto& [name, value] : member.metrics) scope[name] = value;
  return scope;
}

FrontMember winner_of(const BestEntry& entry) {
  return {entry.config,        entry.time_ms,      entry.metrics,       {},
          entry.checked_sizes, entry.failed_sizes, entry.not_sanitized, entry.local_bytes};
}

std::optional<Pick> pick_in(const BestEntry& entry, std::string_view name,
                            const std::optional<Expression>& limit) {
  if (!is_trade_off(entry)) return std::nullopt;
  if (limit) {
    const Scope scope = scope_of(entry, winner_of(entry));
    const auto is_known = [&](const std::string& used) { return scope.contains(used); };
    if (!std::ranges::all_of(limit->names(), is_known)) return std::nullopt;
  }
  if (name.empty()) return Pick{entry.objective, 0, limit};
  if (name == "knee" && !entry.front.members.empty()) return Pick{entry.objective, {}, limit};
  const std::vector<std::string> objectives = objectives_of(entry);
  for (std::size_t index = 0; index < objectives.size(); ++index) {
    if (is_same_goal(name, objectives[index])) return Pick{entry.objective, index, limit};
  }
  return std::nullopt;
}

/// A goal that was about what the limit names suits it better than one that merely measured that.
std::ptrdiff_t fit_of(const Pick& pick) {
  if (!pick.limit) return 0;
  return std::ranges::count_if(pick.limit->names(), [&](const std::string& name) {
    return pick.goal.find(name) != std::string::npos;
  });
}

std::string listed(const std::set<std::string>& goals) {
  std::string list;
  for (const std::string& goal : goals) {
    list += (list.empty() ? "'" : "; '") + (goal.empty() ? "time_ms" : goal) + "'";
  }
  return list;
}

}  // namespace

bool is_same_goal(std::string_view left, std::string_view right) {
  const auto plain = [](std::string_view goal) {
    std::string text(goal.empty() ? "time_ms" : goal);
    std::erase(text, ' ');
    return text;
  };
  return left == right || plain(left) == plain(right);
}

std::vector<std::string> objectives_of(const BestEntry& entry) {
  if (!entry.front.members.empty()) return entry.front.objectives;
  return {entry.objective.empty() ? "time_ms"
                                  : std::string(split_at(entry.objective, where).first)};
}

bool is_condition(const Expression& expression) {
  const Operation root = expression.tree().nodes[expression.tree().root].operation;
  return root >= Operation::equal || (root >= Operation::choose && root <= Operation::logical_not);
}

BestEntry with_member(BestEntry entry, const FrontMember& member) {
  entry.config = member.config;
  entry.time_ms = member.time_ms;
  entry.metrics = member.metrics;
  entry.checked_sizes = member.checked_sizes;
  entry.failed_sizes = member.failed_sizes;
  entry.not_sanitized = member.not_sanitized;
  entry.local_bytes = member.local_bytes;
  return entry;
}

std::optional<Pick> find_pick(std::string_view text, const std::vector<const BestEntry*>& entries) {
  for (const BestEntry* entry : entries) {
    if (is_same_goal(entry->objective, text) ||
        is_same_goal(entry->objective, "time_ms where " + std::string(text))) {
      return Pick{entry->objective};
    }
  }
  const auto [wish, goal] = split_at(text, " from ");
  auto [name, condition] = split_at(wish, where);
  const std::optional<Expression> limit = as_condition(condition.empty() ? name : condition);
  if (!condition.empty() && !limit) {
    throw Error(in_quotes(condition) + " is no limit; write one such as 'power_w < 100'");
  }
  if (condition.empty() && limit) name = {};
  std::optional<Pick> found;
  std::set<std::string> goals;
  for (const BestEntry* entry : entries) {
    if (!goal.empty() && !is_same_goal(entry->objective, goal)) continue;
    const std::optional<Pick> pick = pick_in(*entry, name, limit);
    if (!pick ||
        (found && (fit_of(*pick) < fit_of(*found) || is_same_goal(pick->goal, found->goal))))
      continue;
    if (!found || fit_of(*pick) > fit_of(*found)) {
      found = pick;
      goals.clear();
    }
    goals.insert(pick->goal);
  }
  if (goals.size() < 2) return found;
  throw Error(in_quotes(text) + " fits several tunings; add 'from' and one of " + listed(goals));
}

Pick require_pick(std::string_view text, const std::vector<const BestEntry*>& entries) {
  if (std::optional<Pick> pick = find_pick(text, entries)) return *pick;
  std::set<std::string> goals;
  for (const BestEntry* entry : entries) goals.insert(entry->objective);
  throw Error("no tuning offers " + in_quotes(text) +
              (goals.empty()
                   ? "; tune the problem first"
                   : "; give 'knee', an objective or a limit on a metric of " + listed(goals)));
}

std::vector<BestEntry> picked_members(const BestEntry& entry, const Pick& pick) {
  std::vector<FrontMember> members = entry.front.members;
  if (members.empty()) members = {winner_of(entry)};
  const auto knee =
      std::ranges::find(members, entry.config, &FrontMember::config) - members.begin();
  std::vector<std::ptrdiff_t> order(members.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::ptrdiff_t index) {
    const std::vector<double>& scores = members[index].scores;
    return pick.objective && *pick.objective < scores.size()
               ? scores[*pick.objective]
               : static_cast<double>(std::abs(index - knee));
  });
  BestEntry blank = entry;
  blank.front = {};
  std::vector<BestEntry> picked;
  for (const std::ptrdiff_t index : order) {
    try {
      if (pick.limit && !pick.limit->evaluate(scope_of(entry, members[index])).truth()) continue;
    } catch (const Error&) {
      // A limit that has no value for a member is not known to hold there.
      continue;
    }
    BestEntry& member = picked.emplace_back(with_member(blank, members[index]));
    if (index != knee) member.speedup.reset();
    // They were not held to the same limits.
    if (is_trade_off(entry)) member.rivals.clear();
  }
  return picked;
}

Choice look_up_pick(const Plan& plan, const DeviceInfo& device, std::span<const BestEntry> entries,
                    const Pick& pick, std::span<const KnownFailure> failures) {
  std::vector<BestEntry> members;
  std::string reason = "a limit is known to hold only on the device and at the sizes of its tuning";
  for (const BestEntry& entry : entries) {
    if (is_limited(pick, entry) &&
        (entry.plan.sizes != plan.sizes || !is_same_device(entry.device, device))) {
      continue;
    }
    std::ranges::move(picked_members(entry, pick), std::back_inserter(members));
    if (pick.limit)
      reason = "nothing that was verified for " + entry.objective + " meets " + pick.limit->text();
  }
  if (!members.empty() || entries.empty()) return look_up(plan, device, members, failures);
  Choice choice = look_up_default(plan, device, entries);
  choice.reason = reason;
  return choice;
}

}  // namespace ocltune
