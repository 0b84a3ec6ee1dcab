#include <cmath>
#include <map>

#include "ocltune/search/sweep.hpp"

namespace ocltune {
namespace {

/// From `low`, and below `high`.
struct Interval {
  std::optional<double> low;
  std::optional<double> high;
};

std::string bound_text(double bound) {
  const bool is_whole = bound == std::floor(bound) && bound < 0x1p53;
  return (is_whole ? Value(static_cast<std::int64_t>(bound)) : Value(bound)).text();
}

std::string condition_text(const std::map<std::string, Interval>& intervals) {
  std::string text;
  for (const auto& [name, interval] : intervals) {
    if (!text.empty()) text += " and ";
    if (!interval.high) {
      text += name + " >= " + bound_text(*interval.low);
      continue;
    }
    if (interval.low) text += bound_text(*interval.low) + " <= ";
    text += name + " < " + bound_text(*interval.high);
  }
  return text.empty() ? "True" : text;
}

void add_cases(const Dispatch::Node& node, std::map<std::string, Interval> intervals,
               std::vector<Dispatch::Case>& cases) {
  if (node.children.empty()) {
    cases.push_back({condition_text(intervals), node.point});
    return;
  }
  std::map<std::string, Interval> below = intervals;
  below[node.size].high = node.threshold;
  add_cases(node.children[0], std::move(below), cases);
  intervals[node.size].low = node.threshold;
  add_cases(node.children[1], std::move(intervals), cases);
}

}  // namespace

const Point& Dispatch::choose(const Scope& sizes) const {
  const Node* node = &root;
  while (!node->children.empty()) {
    node = &node->children[sizes.at(node->size).number() < node->threshold ? 0 : 1];
  }
  return node->point;
}

std::vector<Dispatch::Case> Dispatch::cases() const {
  std::vector<Case> all;
  add_cases(root, {}, all);
  return all;
}

}  // namespace ocltune
