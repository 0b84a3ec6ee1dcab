#include "ocltune/analysis/report/plot.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace ocltune::report {
namespace {

constexpr std::size_t most_large_dots = 400;
constexpr int flag_row_px = 17;

}  // namespace

void Plot::path(std::string_view style, const std::string& steps) {
  marks_ += html(R"(<svg viewBox="0 0 1000 1000" preserveAspectRatio="none">)"
                 R"(<path class="{}" d="{}"/></svg>)",
                 style, Html{steps});
}

void Plot::dots(std::string_view style, const std::vector<Spot>& spots, std::string_view label) {
  if (spots.empty()) return;
  const bool is_crowd = spots.size() > most_large_dots;
  const double grain = is_crowd ? 4 : 1;
  const auto snapped = [&](double place) {
    return std::lround(grain * std::round(10 * place / grain));
  };
  std::set<std::pair<long, long>> places;
  for (const auto& [x, y] : spots) places.emplace(snapped(x_.place(x)), snapped(100 - y_.place(y)));
  std::string steps;
  for (const auto& [x, y] : places) steps += fmt::format("M{} {}h.1", x, y);
  path(fmt::format("dots {}{}", style, is_crowd ? " crowd" : ""), steps);
  legend("dot", style, label);
}

void Plot::line(std::string_view style, const std::vector<Spot>& spots, std::string_view label) {
  std::vector<std::string> places;
  for (const auto& [x, y] : spots) {
    places.push_back(fmt::format("{:.0f} {:.0f}", 10 * x_.place(x), 1000 - 10 * y_.place(y)));
  }
  places.erase(std::unique(places.begin(), places.end()), places.end());
  std::string steps;
  for (const std::string& place : places) steps += (steps.empty() ? "M" : "L") + place;
  path(fmt::format("line {}", style), steps);
  legend("line", style, label);
}

void Plot::ring(std::string_view style, Spot spot, std::string_view label) {
  marks_ += html(R"(<circle class="ring {}" cx="{:.1f}%" cy="{:.1f}%" r="5"/>)", style,
                 x_.place(spot.x), 100 - y_.place(spot.y));
  legend("ring", style, label);
}

void Plot::box(std::string_view style, Spot low, Spot high, std::string_view tip) {
  marks_ += html(R"(<rect class="box {}" x="{:.2f}%" y="{:.2f}%" width="{:.2f}%" height="{:.2f}%">)"
                 "<title>{}</title></rect>",
                 style, x_.place(low.x), 100 - y_.place(high.y), x_.place(high.x) - x_.place(low.x),
                 y_.place(high.y) - y_.place(low.y), tip);
}

void Plot::legend(std::string_view shape, std::string_view style, std::string_view label) {
  if (!label.empty()) legend_ += legend_key(shape, style, label);
}

void Plot::flags(std::vector<Flag> flags) {
  if (flags.empty()) return;
  flag_count_ = flags.size();
  std::ranges::stable_sort(flags, {}, &Flag::x);
  const double left = x_.place(flags.front().x);
  const double right = x_.place(flags.back().x);
  // The taller flag's label passes over the other's pole, and the other's points away from it.
  const bool point_left = right > 58 && left >= 42;
  if (point_left) std::ranges::reverse(flags);
  int rise_px = flag_row_px * static_cast<int>(flags.size());
  for (const auto& [style, x, label] : flags) {
    const double place = x_.place(x);
    const bool is_centred = !point_left && place > 62 && place < 82;
    const bool ends_here = point_left || place >= 82;
    marks_ += html(R"(<g class="flag {0}"><line x1="{1:.1f}%" x2="{1:.1f}%" y1="{2}" y2="100%"/>)"
                   R"(<text x="{1:.1f}%" y="{3}" dx="{4}" text-anchor="{5}">{6}</text></g>)",
                   style, place, is_centred ? 14 - rise_px : -rise_px, 10 - rise_px,
                   is_centred ? 0 : (ends_here ? -5 : 5),
                   is_centred ? "middle" : (ends_here ? "end" : "start"), label);
    rise_px -= flag_row_px;
  }
}

Html Plot::draw(std::string_view description) const {
  Html grid;
  std::size_t letters = 3;
  for (const double tick : y_.ticks()) {
    letters = std::max(letters, tick_text(tick).size());
    grid += html(R"(<line x2="100%" y1="{0:.1f}%" y2="{0:.1f}%"/>)"
                 R"(<text class="y" x="-8" y="{0:.1f}%" dy=".35em">{1}</text>)",
                 100 - y_.place(tick), tick_text(tick));
  }
  for (const double tick : x_.ticks()) {
    grid += html(R"(<line x1="{0:.1f}%" x2="{0:.1f}%" y2="100%"/>)"
                 R"(<text class="x" x="{0:.1f}%" y="100%" dy="18">{1}</text>)",
                 x_.place(tick), tick_text(tick));
  }
  return html(R"(<figure><div class="y-title">{}</div>)"
              R"(<div class="plot" style="padding-left:{}px;padding-top:{}px">)"
              R"(<svg role="img" aria-label="{}"><g class="grid">{})"
              R"(<line class="base" x2="100%" y1="100%" y2="100%"/></g>{}</svg></div>)"
              R"(<div class="x-title">{}</div><div class="legend">{}</div></figure>)",
              y_.title(), letter_px * letters + 12, 10 + flag_row_px * flag_count_, description,
              grid, marks_, x_.title(), legend_);
}

Html bar_chart(const std::vector<Bar>& bars, const Html& legend) {
  const auto percent = [](double length) { return 100 * std::clamp(length, 0.0, 1.0); };
  Html rows;
  for (const Bar& bar : bars) {
    rows += html(R"(<div class="name">{}</div><svg aria-hidden="true">)"
                 R"(<rect class="pale" width="{:.1f}%" height="100%" rx="3"/>)"
                 R"(<rect class="main" width="{:.1f}%" height="100%" rx="3"/></svg>)"
                 R"(<div class="figure">{}</div>)",
                 bar.name, percent(bar.outer_length), percent(bar.length), bar.figure);
    if (!bar.note.empty()) rows += html(R"(<div class="note">{}</div>)", bar.note);
  }
  return html(R"(<figure><div class="bars">{}</div><div class="legend">{}</div></figure>)", rows,
              legend);
}

Html legend_key(std::string_view shape, std::string_view style, std::string_view label) {
  return html(R"(<span><i class="key-{} {}"></i>{}</span>)", shape, style, label);
}

}  // namespace ocltune::report
