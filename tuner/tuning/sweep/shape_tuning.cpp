#include "ocltune/tuner/tuning/sweep/shape_tuning.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/tuner/tuning/confirmation.hpp"

namespace ocltune {
namespace {

constexpr std::size_t most_shapes = 1000;
/// A shape without weight still gets a configuration that works.
constexpr double least_weight_share = 1e-6;

class NoNewTrials : public Strategy {
 public:
  std::vector<Point> ask(std::size_t /*count*/) override { return {}; }
  void claim(const Point& /*point*/) override {}
  void tell(const Observation& /*observation*/) override {}
  void withdraw(const Point& /*point*/) override {}
};

TuneSettings for_baseline(const TuneSettings& settings) {
  TuneSettings own{.pool = settings.pool,
                   .budget = settings.budget,
                   .seed = settings.seed,
                   .cut_short = settings.cut_short};
  // Without a time, each shape's space would be counted for a progress that nobody sees.
  own.budget.seconds = own.budget.seconds.value_or(HUGE_VAL);
  own.make_strategy = [](const Space&, const SearchSettings&) {
    return std::make_unique<NoNewTrials>();
  };
  return own;
}

void refuse_what_cannot_be_swept(const Problem& problem, const TuneSettings& settings) {
  if (!problem.further_objectives.empty() || !problem.requirements.empty() || settings.portable) {
    throw Error("a sweep takes one objective and no requirement; tune each size by itself");
  }
  if (settings.make_strategy) throw Error("a sweep cannot use a strategy of your own");
  const std::vector<std::string> strategies = strategy_names();
  if (std::ranges::count(strategies, settings.strategy) == 0) {
    throw unknown_name("strategy", settings.strategy, strategies);
  }
  if (settings.most_configs == 0) throw Error("a sweep must keep at least one configuration");
}

std::map<Scope, double> weights_by_sizes(const Problem& problem) {
  std::map<Scope, double> weights;
  for (const Shape& shape : problem.shapes) {
    Scope sizes = with_sizes(problem.plan.sizes, shape.sizes);
    for (auto& [name, size] : sizes) {
      // A captured problem has a size for each scalar that its program varies.
      if (!size.is_number() || !std::isfinite(size.number()) ||
          (size.number() < 0 && !problem.plan.captured)) {
        throw Error("the size " + name + " is " + in_quotes(size.text()) +
                    "; give a number from 0 up");
      }
      size = as_size(size);
    }
    if (!std::isfinite(shape.weight) || shape.weight < 0) {
      throw Error("at " + to_text(sizes) + ": a weight is a number from 0 up");
    }
    weights[sizes] += shape.weight;
  }
  if (weights.size() > most_shapes) {
    throw Error("there are " + std::to_string(weights.size()) + " shapes; give at most " +
                std::to_string(most_shapes) + ", as the rule also serves the sizes between them");
  }
  return weights;
}

}  // namespace

std::vector<ShapeProblem> shape_problems(const Problem& problem, const TuneSettings& settings) {
  refuse_what_cannot_be_swept(problem, settings);
  const auto weights = at_place(problem.origin, [&] { return weights_by_sizes(problem); });
  double heaviest = 0;
  for (const auto& weighed : weights) heaviest = std::max(heaviest, weighed.second);
  if (heaviest == 0) throw Error(problem.origin + ": every shape has a weight of 0");
  Problem unswept = problem;
  unswept.shapes.clear();
  // The search tries these at one shape, where each shape's baseline would try them all.
  unswept.plan.try_first.clear();
  std::vector<ShapeProblem> shapes;
  for (const auto& [sizes, weight] : weights) {
    shapes.push_back({unswept, std::max(weight / heaviest, least_weight_share) * heaviest,
                      problem.plan.try_first});
    Problem& at_shape = shapes.back().problem;
    at_shape.plan.sizes = sizes;
    at_shape.origin += " at " + to_text(sizes);
    if (settings.problem_at) at_shape.check_sizes = settings.problem_at(sizes).check_sizes;
    // What a shape gets is checked there anyway, and other configurations need not suit it.
    std::erase_if(at_shape.check_sizes,
                  [&](const Scope& check) { return weights.contains(check); });
  }
  return shapes;
}

double volume_of(const Scope& sizes) {
  double volume = 1;
  for (const auto& size : sizes) volume *= std::max(size.second.number(), 1.0);
  return volume;
}

ShapeTuning::ShapeTuning(const ShapeProblem& shape, const TuneSettings& settings, Store& store,
                         WorkerPool& whole, const Stopwatch& clock)
    : problem(shape.problem),
      weight(shape.weight),
      try_first(shape.try_first),
      baseline_settings(for_baseline(settings)),
      pool(whole, problem),
      space(open_space(problem, pool.device())),
      history(problem, space, store, pool, settings.retry_failed),
      baseline(problem, baseline_settings, space, store, pool, history, clock),
      stored(store.best_in_place_of(blank_entry(problem, pool.device()))) {}

const Trial* ShapeTuning::working_default() const {
  const Trial* trial = history.find(default_config());
  return trial != nullptr && trial->status == Status::ok ? trial : nullptr;
}

double ShapeTuning::score(const Trial& trial) const {
  const double value = history.objective().score(trial);
  if (trial.status == Status::ok && value <= 0) {
    throw Error(problem.origin + ": the objective is " + Value(value).text() + " for " +
                to_text(trial.config) +
                ", and a sweep needs it above zero; to maximise x, minimise 1 / x");
  }
  return value;
}

Request ShapeTuning::request(Request::Task task, std::vector<Config> configs) const {
  return {.task = task,
          .configs = std::move(configs),
          .default_config = default_config(),
          .seed = finals_input_seed(baseline_settings.seed)};
}

}  // namespace ocltune
