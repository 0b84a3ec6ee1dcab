#include "ocltune/space/constraints/group.hpp"

#include <algorithm>

#include "ocltune/space/constraints/rare_points.hpp"
#include "ocltune/space/language/operators.hpp"
#include "ocltune/space/point_set.hpp"

namespace ocltune {
namespace {

constexpr std::size_t short_work = long_work / 100;

struct Finding {
  std::optional<Point> point;
  bool proved_empty = false;
};

Finding first_point(const Group& group, std::size_t work_limit) {
  Checker checker(group.rules, group.program, work_limit);
  Finding finding;
  try {
    if (group.parameters.empty() && !checker.passes(group.checks, group.blank_point())) {
      return {.proved_empty = true};
    }
    finding.proved_empty = walk(group.route, checker, [&](const Point& point) {
      finding.point = point;
      return false;
    });
  } catch (const OutOfWork&) {
    return {};
  }
  return finding;
}

void evaluate_check(const Rules& rules, const Check& check, const Point& point) {
  Effort effort;
  rules.evaluate(check.expression.tree(), check.node, point, effort);
}

/// ": division by zero", if the check cannot be evaluated.
std::string cause_at(const Rules& rules, const Check& check, const Point& point) {
  try {
    evaluate_check(rules, check, point);
    return "";
  } catch (const Error& error) {
    return std::string(": ") + error.what();
  }
}

Error nothing_left(const Group& group) {
  const std::vector<std::size_t>& checks = group.checks.checks;
  const auto leaves_nothing = [&](auto from, auto to) {
    return first_point(Group(group.rules, group.program, {from, to}), long_work / 4).proved_empty;
  };
  const auto guilty = std::ranges::partition_point(
      checks.begin(), checks.end() - 1,
      [&](const std::size_t& check) { return !leaves_nothing(checks.data(), &check + 1); });
  const Check& check = group.rules.checks()[*guilty];
  const std::string cause = cause_at(group.rules, check, group.blank_point());
  if (guilty == checks.begin() || leaves_nothing(guilty, guilty + 1)) {
    return Error(check.label + " leaves no configuration" +
                 (cause.empty() ? "; loosen it, or add values that meet it" : cause));
  }
  return Error(check.label + " leaves no configuration that also meets the conditions before it; " +
               "loosen one of them, or add values that meet them all");
}

Error nothing_found(const Group& group, const Check& check, const Point& nearest) {
  return Error(check.label + " leaves no configuration that a long search could find" +
               cause_at(group.rules, check, nearest) +
               "; loosen it, or split it into constraints that each read fewer parameters");
}

}  // namespace

Group::Group(const Rules& all_rules, const Program& all_code,
             const std::vector<std::size_t>& indices)
    : rules(all_rules),
      program(all_code),
      checks(program, indices),
      parameters(pruning_order(rules, indices)),
      route(make_route(rules, program, parameters, indices)) {
  for (const std::size_t parameter : parameters) {
    combinations *= static_cast<double>(rules.levels(parameter));
  }
}

void Group::scatter(Point& point, Random& random) const {
  for (const std::size_t parameter : parameters) {
    point[parameter] = static_cast<Level>(random_index(random, rules.levels(parameter)));
  }
}

std::vector<Group> independent_groups(const Rules& rules, const Program& program) {
  std::vector<ParameterSet> sets;
  for (const Check& check : rules.checks()) {
    ParameterSet joined = check.reads;
    std::erase_if(sets, [&](const ParameterSet& set) {
      const bool overlaps = (set & check.reads).any() || set == check.reads;
      if (overlaps) joined |= set;
      return overlaps;
    });
    sets.push_back(joined);
  }
  std::vector<Group> groups;
  for (const ParameterSet& set : sets) {
    std::vector<std::size_t> checks;
    for (std::size_t i = 0; i < rules.checks().size(); ++i) {
      const ParameterSet& reads = rules.checks()[i].reads;
      if ((reads & set).any() || reads == set) checks.push_back(i);
    }
    groups.emplace_back(rules, program, checks);
  }
  return groups;
}

Point find_valid_point(const Group& group) {
  Finding finding = first_point(group, short_work);
  Point nearest = group.blank_point();
  if (!finding.point && !finding.proved_empty) {
    Random random;
    for (const std::size_t crowd : {24, 200}) {
      if (group.is_small()) break;
      RarePoints rare = find_rare_points(group, crowd, random);
      if (!rare.points.empty()) return rare.points.front();
      nearest = std::move(rare.nearest);
    }
    finding = first_point(group, long_work);
  }
  if (finding.point) return *finding.point;
  if (finding.proved_empty) throw nothing_left(group);
  const std::vector<std::size_t> failed =
      Checker(group.rules, group.program).failures(group.checks, nearest);
  if (failed.empty()) return nearest;
  throw nothing_found(group, group.rules.checks()[failed.front()], nearest);
}

void refuse_misused_values(const Group& group, const Point& valid) {
  constexpr std::size_t levels_tried = 16;
  const Rules& rules = group.rules;
  Checker checker(rules, group.program);
  const auto examine = [&](const Point& point) {
    if (checker.work() > short_work) return;
    std::vector<std::size_t> suspects = checker.failures(group.checks, point);
    for (const std::size_t index : group.checks.checks) {
      // A define passes its check with any result, even a word that no compiler would take.
      if (suspects.empty() && rules.checks()[index].kind == Check::Kind::define) {
        at_place(rules.checks()[index].label,
                 [&] { evaluate_check(rules, rules.checks()[index], point); });
      }
    }
    std::string misuse;
    for (const std::size_t index : suspects) {
      const Check& check = rules.checks()[index];
      try {
        evaluate_check(rules, check, point);
        return;
      } catch (const NoResult&) {
        return;
      } catch (const Error& error) {
        if (misuse.empty()) misuse = check.label + ": " + error.what();
      }
    }
    if (!misuse.empty()) throw Error(misuse);
  };
  examine(valid);
  for (const std::size_t parameter : group.parameters) {
    for_other_levels(valid, parameter, std::min(rules.levels(parameter), levels_tried), examine);
  }
}

}  // namespace ocltune
