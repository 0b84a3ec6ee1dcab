#include "ocltune/analysis/report/axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ocltune::report {
namespace {

constexpr double margin = 0.04;
constexpr double least_log_ratio = 10;
constexpr std::size_t most_ticks = 7;
/// What fits side by side under a chart in a narrow window.
constexpr std::size_t most_tick_letters = 38;

bool fit(const std::vector<double>& ticks) {
  std::size_t longest = 0;
  for (const double tick : ticks) longest = std::max(longest, tick_text(tick).size());
  return ticks.size() <= 2 ||
         (ticks.size() <= most_ticks && ticks.size() * (longest + 2) <= most_tick_letters);
}

}  // namespace

Axis Axis::around(std::string title, double least, double most) {
  if (least > 0 && most >= least_log_ratio * least) {
    return logarithmic(std::move(title), least, most);
  }
  const double size = std::max(std::abs(least), std::abs(most));
  const double extra = most - least > 1e-6 * size ? margin * (most - least)
                       : size > 0                 ? size / 10
                                                  : 1;
  Axis axis(std::move(title), least - extra, most + extra, false);
  axis.add_even_ticks(0);
  return axis;
}

Axis Axis::logarithmic(std::string title, double least, double most) {
  const double decades = std::log10(most) - std::log10(least);
  const double extra = std::max(margin * decades, (1 - decades) / 2);
  Axis axis(std::move(title), std::log10(least) - extra, std::log10(most) + extra, true);
  axis.add_log_ticks();
  return axis;
}

Axis Axis::counting(std::string title, double most) {
  Axis axis(std::move(title), 0, std::max(most, 1.0) * (1 + margin), false);
  axis.add_even_ticks(1);
  return axis;
}

double Axis::place(double value) const {
  const double position = is_log_ ? std::log10(std::max(value, 1e-300)) : value;
  return std::clamp(100 * (position - start_) / (end_ - start_), 0.0, 100.0);
}

double Axis::value_at(double place) const {
  const double position = std::lerp(start_, end_, place / 100);
  return is_log_ ? std::pow(10, position) : position;
}

void Axis::add_even_ticks(double least_step) {
  const double finest = std::pow(10, std::floor(std::log10(end_ - start_)) - 1);
  for (const double multiple : {1, 2, 5, 10, 20, 50, 100}) {
    const double step = std::max(least_step, multiple * finest);
    ticks_.clear();
    for (double index = std::ceil(start_ / step); index * step <= end_; ++index) {
      ticks_.push_back(index == 0 ? 0 : index * step);
    }
    if (fit(ticks_)) return;
  }
}

void Axis::add_log_ticks() {
  const auto try_ticks = [&](std::initializer_list<double> multiples, int stride) {
    ticks_.clear();
    for (auto decade = static_cast<int>(std::floor(start_)); decade <= end_; ++decade) {
      for (const double multiple : multiples) {
        const double tick = multiple * std::pow(10, decade);
        if (decade % stride == 0 && tick >= low() && tick <= high()) ticks_.push_back(tick);
      }
    }
    return fit(ticks_);
  };
  if (try_ticks({1, 2, 5}, 1) || try_ticks({1, 3}, 1)) return;
  for (int stride = 1; !try_ticks({1}, stride);) ++stride;
}

std::string tick_text(double value) {
  for (const auto& [unit, letter] : {std::pair(1e9, 'G'), {1e6, 'M'}, {1e3, 'k'}}) {
    const double size = std::abs(value);
    if (size >= unit && size < 1000 * unit && std::fmod(std::round(value), unit / 10) == 0 &&
        std::abs(value - std::round(value)) < 1e-4) {
      return fmt::format("{:g}{}", value / unit, letter);
    }
  }
  return fmt::format("{:.9g}", value);
}

}  // namespace ocltune::report
