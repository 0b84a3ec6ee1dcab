#include "ocltune/search/sweep/dispatch_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ocltune {
namespace {

/// A further configuration or case must raise the mean speed by this much, and by as much as the
/// second would at one shape, as timings are no more exact than that.
constexpr double least_mean_gain = 0.0005;
constexpr double least_gain_at_a_shape = 0.015;
/// No gain elsewhere makes up for sending a configuration where it fails.
constexpr double forbidden = -1000;

using Members = std::vector<const ShapeSpeeds*>;

double gain_at(const ShapeSpeeds& shape, std::size_t config) {
  return shape.speeds[config] < 0 ? forbidden : shape.shape.weight * shape.speeds[config];
}

double best_gain_at(const ShapeSpeeds& shape, const std::vector<std::size_t>& kept) {
  double best = forbidden;
  for (const std::size_t config : kept) best = std::max(best, gain_at(shape, config));
  return best;
}

/// The total gain with the configuration that adds the most to `kept`, and that one.
std::pair<double, std::size_t> best_addition(const Members& shapes,
                                             const std::vector<std::size_t>& kept) {
  std::vector<double> totals(shapes.front()->speeds.size());
  for (const ShapeSpeeds* shape : shapes) {
    const double without = best_gain_at(*shape, kept);
    for (std::size_t config = 0; config < totals.size(); ++config) {
      totals[config] += std::max(without, gain_at(*shape, config));
    }
  }
  const auto best = std::ranges::max_element(totals);
  return {*best, best - totals.begin()};
}

/// Adds the most useful configuration again and again. After each, the earlier ones may be
/// exchanged, as the compromise that served everywhere is no longer needed.
std::vector<std::size_t> configs_to_keep(const Members& shapes, std::size_t most,
                                         double least_gain) {
  std::vector<std::size_t> kept;
  double gain = -HUGE_VAL;
  while (kept.size() < most) {
    const auto [with_added, added] = best_addition(shapes, kept);
    if (with_added < gain + least_gain) break;
    kept.push_back(added);
    for (std::size_t turn = 0; turn < kept.size(); ++turn) {
      kept.erase(kept.begin());
      const auto [with_other, other] = best_addition(shapes, kept);
      kept.push_back(other);
      gain = with_other;
    }
  }
  return kept;
}

/// Halfway on a scale of ratios, and whole where there is a whole number between them.
double threshold_between(double below, double above) {
  const double middle = below > 0 ? std::sqrt(below * above) : std::midpoint(below, above);
  if (middle <= below || middle > above) return above;
  return std::ceil(middle) <= above ? std::ceil(middle) : middle;
}

class TreeFitter {
 public:
  /// Cases, and their gain less `least_gain_` for each split.
  using Subtree = std::pair<std::vector<Dispatch::Case>, double>;

  TreeFitter(const std::vector<std::optional<Config>>& configs, std::vector<std::size_t> kept,
             const std::vector<std::string>& sizes, double least_gain)
      : configs_(configs), kept_(std::move(kept)), sizes_(sizes), least_gain_(least_gain) {}

  /// It grows in full before it is pruned, as a split may pay only together with those below it.
  Subtree grow(const Members& shapes, const SizeRanges& ranges) const {
    std::vector<double> gains(kept_.size());
    double most_gain = 0;
    for (const ShapeSpeeds* shape : shapes) {
      add_gains(*shape, gains);
      most_gain += best_gain_at(*shape, kept_);
    }
    const auto best = std::ranges::max_element(gains);
    Subtree leaf({{ranges, configs_[kept_[best - gains.begin()]]}}, *best);
    if (most_gain <= *best + least_gain_) return leaf;
    const std::optional<Split> split = best_split(shapes, gains);
    if (!split) return leaf;
    Subtree both({}, -least_gain_);
    for (const bool is_below : {true, false}) {
      SizeRanges side = ranges;
      (is_below ? side[split->size].below : side[split->size].from) = split->threshold;
      Members members = shapes;
      std::erase_if(members,
                    [&](const ShapeSpeeds* shape) { return !lies_in(shape->shape.sizes, side); });
      auto [cases, gain] = grow(members, side);
      std::ranges::move(cases, std::back_inserter(both.first));
      both.second += gain;
    }
    return both.second > leaf.second ? both : leaf;
  }

 private:
  struct Split {
    std::string size;
    double threshold = 0;
  };

  void add_gains(const ShapeSpeeds& shape, std::vector<double>& gains) const {
    for (std::size_t place = 0; place < kept_.size(); ++place) {
      gains[place] += gain_at(shape, kept_[place]);
    }
  }

  /// `totals` are the kept configurations' gains over all the shapes.
  std::optional<Split> best_split(Members shapes, const std::vector<double>& totals) const {
    std::optional<Split> best;
    double best_gain = -HUGE_VAL;
    const auto measured = std::ranges::count(shapes, false, &ShapeSpeeds::is_between);
    for (const std::string& name : sizes_) {
      const auto size = [&](const ShapeSpeeds* shape) {
        return shape->shape.sizes.at(name).number();
      };
      std::ranges::stable_sort(shapes, {}, size);
      std::vector<double> below(kept_.size());
      std::vector<double> above(kept_.size());
      std::ptrdiff_t measured_below = 0;
      for (std::size_t last = 0; last + 1 < shapes.size(); ++last) {
        add_gains(*shapes[last], below);
        if (!shapes[last]->is_between) ++measured_below;
        if (size(shapes[last]) == size(shapes[last + 1]) || measured_below == 0 ||
            measured_below == measured) {
          continue;
        }
        std::ranges::transform(totals, below, above.begin(), std::minus());
        const double gain = std::ranges::max(below) + std::ranges::max(above);
        if (gain <= best_gain + 1e-9) continue;
        best_gain = gain;
        best = Split{name, threshold_between(size(shapes[last]), size(shapes[last + 1]))};
      }
    }
    return best;
  }

  const std::vector<std::optional<Config>>& configs_;
  std::vector<std::size_t> kept_;
  const std::vector<std::string>& sizes_;
  double least_gain_;
};

}  // namespace

const Dispatch::Case& Dispatch::case_of(const Scope& sizes) const {
  return *std::ranges::find_if(cases, [&](const Case& one) { return lies_in(sizes, one.serves); });
}

Dispatch fit_dispatch(const std::vector<std::optional<Config>>& configs,
                      const std::vector<ShapeSpeeds>& shapes, std::size_t most_configs,
                      const std::vector<std::string>& sizes) {
  double total_weight = 0;
  for (const ShapeSpeeds& shape : shapes) total_weight += shape.shape.weight;
  std::vector<ShapeSpeeds> scaled = shapes;
  Members members;
  for (ShapeSpeeds& shape : scaled) {
    shape.shape.weight /= total_weight;
    members.push_back(&shape);
  }
  const auto measured = std::ranges::count(shapes, false, &ShapeSpeeds::is_between);
  const double least_gain =
      std::max(least_mean_gain, least_gain_at_a_shape / static_cast<double>(measured));
  const TreeFitter fitter(configs, configs_to_keep(members, most_configs, least_gain), sizes,
                          least_gain);
  return {fitter.grow(members, {}).first};
}

}  // namespace ocltune
