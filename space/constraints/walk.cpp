#include "ocltune/space/constraints/walk.hpp"

#include <algorithm>
#include <bit>

#include "ocltune/space/point_set.hpp"

namespace ocltune {
namespace {

/// Remembers a filter's recent answers, as a walk meets the same inputs again and again.
class CachedFilter {
 public:
  CachedFilter(const LevelFilter& filter, const Route& route, const Rules& rules)
      : filter_(filter) {
    const double keys = rules.combinations(filter.inputs);
    has_keys_ = keys < 0x1p63;
    for (const LevelFilter& earlier : route) {
      if (!has_keys_ || !filter.inputs[earlier.parameter]) continue;
      inputs_.push_back({earlier.parameter, rules.levels(earlier.parameter)});
    }
    const double affordable = 0x1p17 / static_cast<double>(rules.levels(filter.parameter));
    entries_.resize(std::bit_ceil(static_cast<std::size_t>(std::min({keys, affordable, 512.0}))));
  }

  const std::vector<Level>& allowed_levels(Checker& checker, Point& point) {
    std::uint64_t key = 0;
    for (const Input& input : inputs_) key = key * input.levels + point[input.parameter];
    Entry& entry = entries_[key & (entries_.size() - 1)];
    if (entry.key != key || !has_keys_) checker.allowed_levels(filter_, point, entry.allowed);
    entry.key = key;
    checker.spend(inputs_.size() + 2 * entry.allowed.size());
    return entry.allowed;
  }

 private:
  struct Input {
    std::size_t parameter;
    std::size_t levels;
  };
  struct Entry {
    std::uint64_t key = ~std::uint64_t{0};
    std::vector<Level> allowed;
  };

  const LevelFilter& filter_;
  bool has_keys_;
  std::vector<Input> inputs_;
  std::vector<Entry> entries_;
};

class Walker {
 public:
  enum class Outcome : std::uint8_t { found, dead_end, stopped };

  Walker(const Route& route, Checker& checker, const std::function<bool(const Point&)>& visit)
      : route_(route),
        checker_(checker),
        visit_(visit),
        point_(checker.rules().parameters().size()) {
    for (const LevelFilter& filter : route) filters_.emplace_back(filter, route, checker.rules());
  }

  Outcome walk_from(std::size_t depth) {
    if (depth == route_.size()) return visit_(point_) ? Outcome::found : Outcome::stopped;
    const std::size_t parameter = route_[depth].parameter;
    ParameterSet culprits = route_[depth].inputs;
    Outcome outcome = Outcome::dead_end;
    for (const Level level : filters_[depth].allowed_levels(checker_, point_)) {
      point_[parameter] = level;
      const Outcome below = walk_from(depth + 1);
      if (below == Outcome::found) {
        outcome = below;
      } else if (below == Outcome::stopped || !culprits_[parameter]) {
        // No other level can mend a dead end in which this parameter has no part.
        return below;
      } else {
        culprits |= culprits_;
      }
    }
    culprits_ = culprits;
    return outcome;
  }

 private:
  const Route& route_;
  Checker& checker_;
  const std::function<bool(const Point&)>& visit_;
  Point point_;
  std::vector<CachedFilter> filters_;
  /// The parameters whose levels led to the last dead end.
  ParameterSet culprits_;
};

}  // namespace

Route make_route(const Rules& rules, const Program& program, const std::vector<std::size_t>& order,
                 const std::vector<std::size_t>& checks) {
  Route route;
  ParameterSet bound;
  for (const std::size_t parameter : order) {
    bound.set(parameter);
    std::vector<std::size_t> completed = checks;
    std::erase_if(completed, [&](std::size_t check) {
      const ParameterSet& reads = rules.checks()[check].reads;
      return !reads[parameter] || (reads & ~bound).any();
    });
    route.emplace_back(rules, program, parameter, std::move(completed));
  }
  return route;
}

std::vector<std::size_t> pruning_order(const Rules& rules, const std::vector<std::size_t>& checks) {
  std::vector<std::size_t> order;
  for (ParameterSet bound;;) {
    ParameterSet next;
    for (const std::size_t check : checks) {
      const ParameterSet missing = rules.checks()[check].reads & ~bound;
      if (missing.any() && (next.none() || missing.count() < next.count())) next = missing;
    }
    if (next.none()) return order;
    for (const std::size_t parameter : members(next)) order.push_back(parameter);
    bound |= next;
  }
}

bool walk(const Route& route, Checker& checker, const std::function<bool(const Point&)>& visit) {
  return Walker(route, checker, visit).walk_from(0) != Walker::Outcome::stopped;
}

Descent descend(const Route& route, Checker& checker, Point& point, Random& random) {
  Descent descent;
  std::vector<Level> allowed;
  for (const LevelFilter& filter : route) {
    const std::size_t work_before = checker.work();
    checker.allowed_levels(filter, point, allowed);
    descent.work += descent.points * static_cast<double>(checker.work() - work_before);
    if (allowed.empty()) return {0, descent.work};
    descent.points *= static_cast<double>(allowed.size());
    point[filter.parameter] = allowed[random_index(random, allowed.size())];
  }
  return descent;
}

}  // namespace ocltune
