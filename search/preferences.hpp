#pragma once

#include <span>

#include "ocltune/search/traits.hpp"

namespace ocltune {

/// The weights of a Preference, from the trials of one study. Empty where those are too few.
/// `settings` say what is known of the launches and the device. Where the trials say little, the
/// weights follow the settings' own preferences.
std::vector<float> learn_preference(const Space& space, const SearchSettings& settings,
                                    const std::vector<Observation>& trials);

/// Learned from recordings by bench/preferences.cpp.
const std::vector<Preference>& shipped_preferences();

/// What the preferences that suit a device expect of the points of one space.
class Expectation {
 public:
  Expectation(const Space& space, const SearchSettings& settings);

  bool is_for_cpu() const { return is_for_cpu_; }
  /// How many values `append_trends` appends.
  std::size_t trend_count() const { return trends_.size(); }
  /// First the merit that they expect on average. Then the main ways in which they disagree, each
  /// scaled so that a slope of 1 is a typical disagreement.
  void append_trends(const Point& point, std::vector<float>& row) const;
  /// From a point's trends: how far the merit on which they agree falls short of the highest.
  double shortfall(std::span<const float> trends) const;
  /// The likeliest of a large sample, as such points are too rare for a small one to hold many.
  const std::vector<Point>& plausible_points() const { return plausible_; }

 private:
  struct Trend {
    TraitEncoder::Traits weights{};
    double offset = 0;
  };

  TraitEncoder encoder_;
  bool is_for_cpu_;
  std::vector<Trend> trends_;
  double highest_ = 0;
  std::vector<Point> plausible_;
};

}  // namespace ocltune
