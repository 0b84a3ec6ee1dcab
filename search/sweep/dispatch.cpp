#include "ocltune/search/sweep.hpp"

namespace ocltune {
namespace {

void add_cases(const Dispatch::Node& node, SizeRanges ranges, std::vector<Dispatch::Case>& cases) {
  if (node.children.empty()) {
    cases.push_back({condition_text(ranges), node.point});
    return;
  }
  SizeRanges below = ranges;
  below[node.size].below = node.threshold;
  add_cases(node.children[0], std::move(below), cases);
  ranges[node.size].from = node.threshold;
  add_cases(node.children[1], std::move(ranges), cases);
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
