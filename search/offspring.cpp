#include "ocltune/search/offspring.hpp"

#include <algorithm>

namespace ocltune {
namespace {

constexpr int attempts = 1000;
constexpr std::size_t mean_moves = 4;

}  // namespace

std::vector<Point> offspring(const Space& space, const std::vector<Observation>& trials,
                             Random& random) {
  const auto among_best = [&](std::size_t count) -> const Point& {
    return trials[random() % std::min(count, trials.size())].point;
  };
  std::vector<Point> children;
  for (int attempt = 0; attempt < attempts && !trials.empty(); ++attempt) {
    Point child = among_best(3);
    const Point& other = among_best(8);
    for (std::size_t index = 0; index < child.size(); ++index) {
      if (random() % 2 == 0) child[index] = other[index];
      if (random() % child.size() >= mean_moves) continue;
      const int last = static_cast<int>(space.parameters()[index].values.size()) - 1;
      child[index] =
          static_cast<Level>(std::clamp(child[index] + (random() % 2 == 0 ? 1 : -1), 0, last));
    }
    child = space.canonical(std::move(child));
    if (space.contains(child)) children.push_back(std::move(child));
  }
  return children;
}

}  // namespace ocltune
