#include "ocltune/draft/capture/expected_gain.hpp"

#include <algorithm>

#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/runtime/captured_launch.hpp"

namespace ocltune::capture {

ExpectedGain expected_gain(const Problem& problem, const std::vector<BestEntry>& bests) {
  ExpectedGain gain;
  double before = 0;
  double after = 0;
  const std::vector<Shape> own = {{problem.plan.sizes}};
  for (const Shape& shape : problem.shapes.empty() ? own : problem.shapes) {
    const auto best = std::ranges::find(bests, with_sizes(problem.plan.sizes, shape.sizes),
                                        [](const BestEntry& entry) { return entry.plan.sizes; });
    bool gains = best != bests.end() && is_worth_applying(*best);
    if (gains && problem.plan.captured && problem.plan.captured->between && !holds_between(*best)) {
      gain.note = to_text(changes_of(*best)) +
                  " wins, but serves only the launches under 'samples', as it rests on your edits";
      gains = false;
    }
    before += shape.weight;
    after += shape.weight / (gains ? best->speedup->value : 1);
  }
  gain.speedup = before / after;
  return gain;
}

}  // namespace ocltune::capture
