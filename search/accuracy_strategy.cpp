#include "ocltune/search/accuracy_strategy.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "ocltune/models/cost_model.hpp"
#include "ocltune/models/failure_model.hpp"
#include "ocltune/search/sequence_strategy.hpp"

namespace ocltune {
namespace {

constexpr int opening_costs = 8;
/// Beyond this, planning takes seconds, and the picks are random.
constexpr std::size_t most_planned_trials = 2000;
constexpr std::size_t pool_size = 800;

/// A random sample of the space, which serves as candidates and as the judge of each.
struct Pool {
  /// Of the logarithms of the costs, row by row.
  std::vector<float> covariance;
  std::vector<float> noise;
  /// The chance that a point gives a cost.
  std::vector<float> worth;

  std::size_t size() const { return noise.size(); }
  float variance(std::size_t i) const {
    return std::max(covariance[i * size() + i], 0.0F) + noise[i];
  }

  /// The point whose measuring would lower the sum of the others' deviations most.
  std::size_t most_telling() const {
    std::vector<float> gains(size());
    for (std::size_t i = 0; i < size(); ++i) {
      const float weight = worth[i] / std::sqrt(variance(i));
      const float* row = covariance.data() + i * size();
      for (std::size_t j = 0; j < size(); ++j) gains[j] += i == j ? 0 : weight * row[j] * row[j];
    }
    for (std::size_t j = 0; j < size(); ++j) {
      gains[j] = worth[j] > 0 ? gains[j] * worth[j] / variance(j) : -1;
    }
    return std::ranges::max_element(gains) - gains.begin();
  }

  /// As if the point had been measured: variances do not depend on the outcome.
  void take(std::size_t pick) {
    const std::vector<float> column(covariance.data() + pick * size(),
                                    covariance.data() + (pick + 1) * size());
    const float total = variance(pick);
    for (std::size_t i = 0; i < size(); ++i) {
      const float factor = column[i] / total;
      float* row = covariance.data() + i * size();
      for (std::size_t j = 0; j < size(); ++j) row[j] -= factor * column[j];
    }
    worth[pick] = 0;
  }
};

// The Gaussian process says which points resemble one another. The width of the intervals, which
// the trees shape too, says where the errors are.
Pool make_pool(const CostModel& model, const std::vector<Input>& inputs) {
  Pool pool{model.process_covariance(inputs)};
  const std::size_t size = inputs.size();
  const LogScale& scale = model.fitted().scale;
  const double noise = model.fitted().hyperparameters.noise_variance;
  std::vector<float> stretch;
  for (const Estimate& estimate : model.predict(inputs)) {
    const double width = scale.to_log(estimate.high) - scale.to_log(estimate.low);
    const double variance = std::max(pool.covariance[stretch.size() * (size + 1)], 0.0F) + noise;
    stretch.push_back(static_cast<float>(std::clamp(width, 1e-4, 10.0) / std::sqrt(variance)));
    pool.noise.push_back(static_cast<float>(noise) * stretch.back() * stretch.back());
  }
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) pool.covariance[i * size + j] *= stretch[i] * stretch[j];
  }
  for (const double chance : FailureModel(model.fitted().data).chances(inputs)) {
    pool.worth.push_back(static_cast<float>(1 - 0.9 * chance));
  }
  return pool;
}

class AccuracyStrategy : public SequenceStrategy {
 public:
  AccuracyStrategy(const Space& space, std::uint64_t seed)
      : SequenceStrategy(shuffled_points(space, seed)), space_(space), random_(seed + 1) {}

  std::vector<Point> ask(std::size_t count) override {
    const auto taken = [&](const Point& point) { return is_taken(point); };
    std::erase_if(plan_, taken);
    if (plan_.size() < count) make_plan(count);
    std::vector<Point> picks;
    for (; picks.size() < count && !plan_.empty(); plan_.pop_front()) {
      claim(picks.emplace_back(plan_.front()));
    }
    for (Point& point : SequenceStrategy::ask(count - picks.size())) {
      claim(picks.emplace_back(std::move(point)));
    }
    return picks;
  }

  void claim(const Point& point) override {
    SequenceStrategy::claim(point);
    if (!trials_.contains(point)) in_flight_.insert(point);
  }

  void tell(const Observation& observation) override {
    SequenceStrategy::tell(observation);
    in_flight_.erase(observation.point);
    trials_.insert_or_assign(observation.point, observation);
  }

  void withdraw(const Point& point) override {
    SequenceStrategy::withdraw(point);
    in_flight_.erase(point);
  }

 private:
  // A plan covers a fifth more trials, so that all the fits together cost a few times the last.
  void make_plan(std::size_t at_least) {
    if (trials_.size() > most_planned_trials) return;
    std::vector<Observation> trials;
    trials.reserve(trials_.size());
    for (const auto& entry : trials_) trials.push_back(entry.second);
    Dataset data = dataset_of(space_.parameters(), trials);
    if (std::ranges::count_if(data.rows, &Dataset::Row::has_cost) < opening_costs) return;

    std::vector<Point> points(in_flight_.begin(), in_flight_.end());
    std::set<Point> drawn;
    for (std::size_t draw = 0; draw < 4 * pool_size && drawn.size() < pool_size; ++draw) {
      Point point = space_.sample(random_);
      if (!is_taken(point) && drawn.insert(point).second) points.push_back(std::move(point));
    }
    std::vector<Input> inputs;
    inputs.reserve(points.size());
    for (const Point& point : points) inputs.emplace_back(point.begin(), point.end());
    Pool pool = make_pool(CostModel(fit_cost_model(std::move(data), random_())), inputs);
    for (std::size_t index = 0; index < in_flight_.size(); ++index) pool.take(index);

    const std::size_t length =
        std::max(at_least, std::clamp<std::size_t>(trials.size() / 5, 8, 128));
    for (plan_.clear(); plan_.size() < std::min(length, drawn.size());) {
      const std::size_t pick = pool.most_telling();
      plan_.push_back(points[pick]);
      pool.take(pick);
    }
  }

  Space space_;
  Random random_;
  std::map<Point, Observation> trials_;
  std::set<Point> in_flight_;
  std::deque<Point> plan_;
};

}  // namespace

std::unique_ptr<Strategy> make_accuracy_strategy(const Space& space,
                                                 const SearchSettings& settings) {
  return std::make_unique<AccuracyStrategy>(space, settings.seed);
}

}  // namespace ocltune
