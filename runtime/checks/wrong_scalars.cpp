#include "ocltune/runtime/checks/wrong_scalars.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "ocltune/runtime/checks/scalars.hpp"
#include "ocltune/runtime/checks/scales.hpp"

namespace ocltune {
namespace {

/// How many excused scalars are tested for being part of a small field, for each way to pick them.
constexpr std::size_t strides_sought = 16;

/// A scalar that is finite on both sides, and differs by more than its own magnitude allows.
struct Suspect {
  std::size_t index = 0;
  double error = 0;
  /// The magnitude that it has of its own.
  double own = 0;
};

/// The largest errors, the largest relative ones, and an even spread of the rest.
std::vector<Suspect> sample_of(std::vector<Suspect> all) {
  if (all.size() <= 3 * strides_sought) return all;
  std::vector<Suspect> sample;
  for (std::size_t at = 0; at < strides_sought; ++at) {
    sample.push_back(all[at * all.size() / strides_sought]);
  }
  const auto add_largest = [&](const auto& key) {
    std::ranges::nth_element(all, all.begin() + strides_sought, std::greater(), key);
    std::copy_n(all.begin(), strides_sought, std::back_inserter(sample));
  };
  add_largest(&Suspect::error);
  add_largest([](const Suspect& suspect) { return suspect.error / (suspect.own + suspect.error); });
  return sample;
}

class Comparison {
 public:
  explicit Comparison(const Output& output)
      : output_(output),
        actual_(Scalars::actual(output)),
        expected_(Scalars::expected(output)),
        initial_(output.type, output.initial),
        precision_(precision_of(output.type.scalar)) {}

  std::vector<std::size_t> run() {
    if (output_.tolerance || !is_real(output_.type.scalar)) {
      compare_within(output_.tolerance.value_or(Tolerance{}));
      return std::move(wrong_);
    }
    compare_on_own_scales();
    std::ranges::sort(wrong_);
    wrong_.erase(std::unique(wrong_.begin(), wrong_.end()), wrong_.end());
    return std::move(wrong_);
  }

 private:
  /// Whether a scalar passes with no regard to any tolerance.
  bool is_same(std::size_t index) const {
    if (actual_.bytes(index) == expected_.bytes(index) || expected_.is_padding(index)) return true;
    if (expected_.is_unwritten(index)) return actual_.is_unwritten(index);
    return std::isnan(expected_.number(index)) && std::isnan(actual_.number(index)) &&
           !actual_.is_unwritten(index);
  }

  void compare_within(const Tolerance& tolerance) {
    // A double cannot tell all 64-bit integers apart.
    const bool is_exact =
        !is_real(output_.type.scalar) && tolerance.absolute == 0 && tolerance.relative == 0;
    for (std::size_t index = 0; index < expected_.size(); ++index) {
      if (is_same(index)) continue;
      const double wanted = expected_.number(index);
      const double share = tolerance.relative * std::abs(wanted);
      const double bound =
          tolerance.adds ? tolerance.absolute + share : std::max(tolerance.absolute, share);
      const bool passes =
          !is_exact && std::isfinite(wanted) && std::abs(actual_.number(index) - wanted) <= bound;
      if (!passes) wrong_.push_back(index);
    }
  }

  /// The magnitude whose tolerance would cover `rounding`, if that is the larger.
  double magnitude(std::size_t index, double value, double most_rounding) const {
    if (!std::isfinite(value) || expected_.is_padding(index)) return 0;
    if (output_.rounding.empty()) return std::abs(value);
    return std::max(std::abs(value), std::min(output_.rounding[index], most_rounding) /
                                         precision_.relative_tolerance);
  }

  double change(std::size_t index) const {
    return expected_.number(index) - initial_.number(index);
  }

  void compare_on_own_scales() {
    const double relative = precision_.relative_tolerance;
    const bool is_in_place = initial_.size() >= expected_.size();
    std::vector<Suspect> values;
    std::vector<Suspect> changes;
    for (std::size_t index = 0; index < expected_.size(); ++index) {
      const double wanted = expected_.number(index);
      const double error = std::abs(actual_.number(index) - wanted);
      if (!std::isfinite(error)) {
        if (!is_same(index)) wrong_.push_back(index);
        continue;
      }
      const double own = std::abs(wanted);
      if (error <= 2 * precision_.epsilon * own + precision_.underflow ||
          expected_.is_padding(index)) {
        continue;
      }
      if (error > relative * own) values.push_back({index, error, own});
      if (!is_in_place || initial_.number(index) == 0) continue;
      // Many small steps each round to the last place of the value, not to that of the change.
      const double changed = std::abs(change(index));
      if (error >
          std::max(relative * changed, std::min(changed / 64, 64 * precision_.epsilon * own))) {
        changes.push_back({index, error, changed});
      }
    }
    test(values, [&](std::size_t at) { return magnitude(at, expected_.number(at), HUGE_VAL); });
    if (changes.empty()) return;
    // Rounding must never excuse a candidate that makes no change at all.
    const double most =
        Scales(expected_.size(), [&](std::size_t at) { return std::abs(change(at)); }).typical() /
        4;
    test(changes, [&](std::size_t at) { return magnitude(at, change(at), most); });
  }

  void test(const std::vector<Suspect>& suspects, Scales::Magnitude magnitude_at) {
    if (suspects.empty()) return;
    const Scales scales(expected_.size(), std::move(magnitude_at));
    const auto needed_scale = [&](const Suspect& suspect) {
      return suspect.error / precision_.relative_tolerance;
    };
    for (const Suspect& suspect : suspects) {
      if (needed_scale(suspect) > scales.of(suspect.index)) wrong_.push_back(suspect.index);
    }
    if (!wrong_.empty()) return;
    for (const Suspect& sampled : sample_of(suspects)) {
      const double limit = std::min(needed_scale(sampled), scales.of(sampled.index) / 16);
      const std::optional<std::size_t> stride = scales.stride_below(sampled.index, limit);
      if (!stride) continue;
      for (const Suspect& suspect : suspects) {
        if (suspect.index % *stride == sampled.index % *stride) wrong_.push_back(suspect.index);
      }
      return;
    }
  }

  const Output& output_;
  Scalars actual_;
  Scalars expected_;
  Scalars initial_;
  Precision precision_;
  std::vector<std::size_t> wrong_;
};

}  // namespace

std::vector<std::size_t> wrong_scalars(const Output& output) {
  if (output.actual.starts_with(output.expected)) return {};
  return Comparison(output).run();
}

}  // namespace ocltune
