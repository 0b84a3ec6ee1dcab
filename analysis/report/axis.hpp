#pragma once

#include <string>
#include <vector>

namespace ocltune::report {

/// Maps values to places from 0 to 100, with few enough round ticks for a narrow window.
class Axis {
 public:
  /// A little wider than the values. Logarithmic where they are positive and far apart.
  static Axis around(std::string title, double least, double most);
  /// For values above zero.
  static Axis logarithmic(std::string title, double least, double most);
  /// From zero, with whole ticks.
  static Axis counting(std::string title, double most);

  double place(double value) const;
  double value_at(double place) const;
  double low() const { return value_at(0); }
  double high() const { return value_at(100); }
  const std::vector<double>& ticks() const { return ticks_; }
  /// It says so where the scale is logarithmic.
  std::string title() const { return is_log_ ? title_ + ", log scale" : title_; }

 private:
  Axis(std::string title, double start, double end, bool is_log)
      : title_(std::move(title)), start_(start), end_(end), is_log_(is_log) {}
  void add_even_ticks(double least_step);
  void add_log_ticks();

  std::string title_;
  /// Their base-10 logarithms on a logarithmic axis.
  double start_;
  double end_;
  bool is_log_;
  std::vector<double> ticks_;
};

/// "0.25", "20k"
std::string tick_text(double value);

}  // namespace ocltune::report
