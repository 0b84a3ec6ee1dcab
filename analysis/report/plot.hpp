#pragma once

#include <string_view>
#include <vector>

#include "ocltune/analysis/report/axis.hpp"
#include "ocltune/analysis/report/html.hpp"

// Charts are laid out in percentages, so that they follow the window while their text keeps its
// size. A `style` is a class of page.css.
namespace ocltune::report {

/// About the width of a letter in a chart.
constexpr std::size_t letter_px = 7;

/// In the axes' own units.
struct Spot {
  double x = 0;
  double y = 0;
};

/// Each mark is drawn over the earlier ones. One with a `label` joins the legend.
class Plot {
 public:
  Plot(Axis x, Axis y) : x_(std::move(x)), y_(std::move(y)) {}

  /// Those that would cover each other are drawn once, which bounds the page's size.
  void dots(std::string_view style, const std::vector<Spot>& spots, std::string_view label = {});
  void line(std::string_view style, const std::vector<Spot>& spots, std::string_view label = {});
  void ring(std::string_view style, Spot spot, std::string_view label);
  void box(std::string_view style, Spot low, Spot high, std::string_view tip);
  void legend(std::string_view shape, std::string_view style, std::string_view label);

  struct Flag {
    std::string style;
    double x = 0;
    std::string label;
  };
  /// Up to two upright lines, labelled above the plot so that nothing collides.
  void flags(std::vector<Flag> flags);

  /// `description` is for those who cannot see it.
  Html draw(std::string_view description) const;

 private:
  void path(std::string_view style, const std::string& steps);

  Axis x_;
  Axis y_;
  Html marks_;
  Html legend_;
  std::size_t flag_count_ = 0;
};

/// A row of a bar chart. Lengths are shares of the full width.
struct Bar {
  std::string name;
  std::string figure;
  double length = 0;
  /// A paler bar behind it.
  double outer_length = 0;
  std::string note;
};

Html bar_chart(const std::vector<Bar>& bars, const Html& legend = {});
Html legend_key(std::string_view shape, std::string_view style, std::string_view label);

}  // namespace ocltune::report
