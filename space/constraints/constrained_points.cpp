#include <algorithm>
#include <mutex>
#include <numeric>

#include "ocltune/space/constraints/survey.hpp"
#include "ocltune/space/point_set.hpp"

namespace ocltune {
namespace {

/// Computed on first use, by one thread.
template <typename Result>
class Lazy {
 public:
  template <typename Compute>
  const Result& get(Compute compute) const {
    std::call_once(once_, [&] { result_ = compute(); });
    return result_;
  }

 private:
  mutable std::once_flag once_;
  mutable Result result_;
};

std::vector<std::size_t> indices_below(std::size_t size) {
  std::vector<std::size_t> indices(size);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

PointList sorted(const PointList& points, std::size_t width) {
  std::vector<std::size_t> order = indices_below(points.size());
  std::ranges::stable_sort(order, [&](std::size_t left, std::size_t right) {
    return std::ranges::lexicographical_compare(points.levels(left), points.levels(right));
  });
  PointList result(width);
  for (const std::size_t index : order) result.push_back(points.levels(index));
  return result;
}

class ConstrainedPoints final : public PointSet {
 public:
  ConstrainedPoints(const SpaceSpec& spec, const Scope& constants)
      : rules_(spec, constants),
        program_(rules_),
        all_checks_(program_, indices_below(rules_.checks().size())),
        groups_(independent_groups(rules_, program_)) {
    for (const Group& group : groups_) {
      valid_points_.push_back(find_valid_point(group));
      refuse_misused_values(group, valid_points_.back());
    }
    ParameterSet checked;
    for (std::size_t i = 0; i < rules_.checks().size(); ++i) {
      const Check& check = rules_.checks()[i];
      checked |= check.reads;
      if (check.kind != Check::Kind::when) continue;
      whens_.emplace_back(program_, std::vector{i});
      switches_ |= ParameterSet(check.reads).reset(check.parameter);
    }
    for (std::size_t i = 0; i < width(); ++i) {
      if (!checked[i]) free_parameters_.push_back(i);
    }
  }

  const std::vector<Parameter>& parameters() const override { return rules_.parameters(); }

  bool contains(const Point& point) const override {
    return Checker(rules_, program_).passes(all_checks_, point);
  }

  Point canonical(Point point) const override {
    if (whens_.empty()) return point;
    Checker checker(rules_, program_);
    switch_off(checker, point);
    return point;
  }

  const PointList* listing() const override {
    const std::optional<PointList>& points = listing_.get([&] { return list_points(); });
    return points ? &*points : nullptr;
  }

  SpaceCount count() const override {
    SpaceCount count{.valid = 1};
    for (const std::size_t parameter : free_parameters_) {
      count.valid *= static_cast<double>(rules_.levels(parameter));
    }
    for (const Survey& survey : surveys()) {
      count.valid *= survey.count();
      count.exact = count.exact && survey.is_exact();
    }
    return count;
  }

  Point sample(Random& random) const override {
    Point point(width());
    for (const std::size_t parameter : free_parameters_) {
      point[parameter] = static_cast<Level>(random_index(random, rules_.levels(parameter)));
    }
    for (const Survey& survey : surveys()) survey.sample(point, random);
    return point;
  }

  void for_each(const std::function<bool(const Point&)>& visit) const override {
    if (!is_small() && listing() != nullptr) return visit_each(*listing(), visit);
    Checker checker(rules_, program_, 10 * long_work);
    walk(route(varying_parameters()), checker, [&](const Point& point) {
      checker.reset_work();
      return visit(point);
    });
  }

  std::vector<Point> neighbours(const Point& point) const override {
    Checker checker(rules_, program_, 10 * long_work);
    const bool is_valid = checker.passes(all_checks_, point);
    std::vector<Point> found;
    std::vector<Level> allowed;
    Point moved = point;
    for (const LevelFilter& filter : neighbour_filters()) {
      const std::size_t parameter = filter.parameter;
      if (!is_valid || switches_[parameter]) {
        add_switched_neighbours(checker, point, parameter, found);
        continue;
      }
      checker.allowed_levels(filter, moved, allowed);
      for (const Level level : allowed) {
        moved[parameter] = level;
        if (level != point[parameter]) found.push_back(moved);
      }
      moved[parameter] = point[parameter];
    }
    return found;
  }

 private:
  std::size_t width() const { return rules_.parameters().size(); }

  bool is_small() const { return rules_.combinations(ParameterSet().set()) <= few_combinations; }

  void switch_off(Checker& checker, Point& point) const {
    for (const CheckList& when : whens_) {
      if (!checker.passes(when, point)) point[rules_.checks()[when.checks[0]].parameter] = 0;
    }
  }

  void add_switched_neighbours(Checker& checker, const Point& point, std::size_t parameter,
                               std::vector<Point>& found) const {
    for_other_levels(point, parameter, rules_.levels(parameter), [&](Point other) {
      const Level wanted = other[parameter];
      switch_off(checker, other);
      if (other[parameter] == wanted && checker.passes(all_checks_, other)) {
        found.push_back(std::move(other));
      }
    });
  }

  std::vector<std::size_t> varying_parameters() const {
    std::vector<std::size_t> varying = indices_below(width());
    std::erase_if(varying, [&](std::size_t parameter) { return rules_.levels(parameter) == 1; });
    return varying;
  }

  Route route(const std::vector<std::size_t>& order) const {
    return make_route(rules_, program_, order, all_checks_.checks);
  }

  /// The declared order can run into dead ends that one group after another never meets.
  std::vector<std::size_t> grouped_parameters() const {
    std::vector<std::size_t> order;
    for (const Group& group : groups_) {
      order.insert(order.end(), group.parameters.begin(), group.parameters.end());
    }
    order.insert(order.end(), free_parameters_.begin(), free_parameters_.end());
    return order;
  }

  const std::vector<LevelFilter>& neighbour_filters() const {
    return neighbour_filters_.get([&] {
      std::vector<LevelFilter> filters;
      for (const std::size_t parameter : varying_parameters()) {
        std::vector<std::size_t> checks = all_checks_.checks;
        std::erase_if(checks, [&](std::size_t i) { return !rules_.checks()[i].reads[parameter]; });
        filters.emplace_back(rules_, program_, parameter, std::move(checks));
      }
      return filters;
    });
  }

  const std::vector<Survey>& surveys() const {
    return surveys_.get([&] {
      const auto is_large = [](const Group& group) { return group.combinations > 1e6; };
      const auto large = static_cast<std::size_t>(std::ranges::count_if(groups_, is_large));
      std::vector<Survey> surveys;
      for (std::size_t i = 0; i < groups_.size(); ++i) {
        const std::size_t shares = is_large(groups_[i]) ? large : 1;
        surveys.emplace_back(groups_[i], valid_points_[i], long_work / shares);
      }
      return surveys;
    });
  }

  std::optional<PointList> list_points() const {
    const std::size_t limit = listing_limit(width());
    if (!is_small()) {
      const SpaceCount counted = count();
      if (!counted.exact || counted.valid > static_cast<double>(limit)) return std::nullopt;
    }
    Checker checker(rules_, program_, 4 * long_work);
    PointList points = roomy_list(width(), rules_.combinations(ParameterSet().set()));
    try {
      const Route quickest = route(is_small() ? varying_parameters() : grouped_parameters());
      const bool complete = walk(quickest, checker, [&](const Point& point) {
        points.push_back(point);
        return points.size() <= limit;
      });
      if (complete) return is_small() ? std::move(points) : sorted(points, width());
    } catch (const OutOfWork&) {
      // The space is sampled instead.
    }
    return std::nullopt;
  }

  Rules rules_;
  Program program_;
  CheckList all_checks_;
  std::vector<Group> groups_;
  /// One for each group.
  std::vector<Point> valid_points_;
  std::vector<std::size_t> free_parameters_;
  std::vector<CheckList> whens_;
  /// The parameters that some `when` reads.
  ParameterSet switches_;
  Lazy<std::vector<LevelFilter>> neighbour_filters_;
  Lazy<std::vector<Survey>> surveys_;
  Lazy<std::optional<PointList>> listing_;
};

}  // namespace

std::shared_ptr<const PointSet> constrained_points(const SpaceSpec& spec, const Scope& constants) {
  return std::make_shared<ConstrainedPoints>(spec, constants);
}

}  // namespace ocltune
