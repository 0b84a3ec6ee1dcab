#include "ocltune/search/model_strategy.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "ocltune/models/features.hpp"
#include "ocltune/models/gaussian_process.hpp"
#include "ocltune/search/merit.hpp"
#include "ocltune/search/sequence_strategy.hpp"

namespace ocltune {
namespace {

constexpr std::size_t opening_trials = 8;
constexpr std::size_t most_training_rows = 256;
constexpr double optimism = 3;

struct Candidate {
  Point point;
  std::vector<float> row;
  double mean = 0;
  double score = 0;
  bool beside_best = false;
};

class ModelStrategy : public SequenceStrategy {
 public:
  ModelStrategy(const Space& space, const SearchSettings& settings)
      : SequenceStrategy(shuffled_points(space, settings.seed)),
        space_(space),
        random_(settings.seed + 1),
        encoder_(space.parameters(), settings.work_group_size),
        hyperparameters_(prior_hyperparameters(encoder_.features())) {}

  std::vector<Point> ask(std::size_t count) override {
    std::vector<Point> picks;
    if (trials_.size() >= opening_trials) picks = pick(count);
    for (Point& point : SequenceStrategy::ask(count - picks.size())) picks.push_back(point);
    return picks;
  }

  void tell(const Observation& observation) override {
    SequenceStrategy::tell(observation);
    const auto [place, is_new] = places_.try_emplace(observation.point, trials_.size());
    if (is_new) trials_.emplace_back();
    trials_[place->second] = observation;
  }

 private:
  std::vector<Point> pick(std::size_t count) {
    const std::vector<Observation> trials = telling_trials(trials_, most_training_rows);
    TrainingSet data{encoder_.features(), FeatureMatrix(encoder_.features().size()), merits(trials)};
    for (const Observation& trial : trials) data.rows.push_back(encoder_.encode(trial.point));
    hyperparameters_ = fit_hyperparameters(data, hyperparameters_, 6);
    const GaussianProcess model(data, hyperparameters_);

    std::vector<Candidate> pool;
    std::unordered_set<Point, PointHash> seen;
    const auto consider = [&](const std::vector<Point>& points, bool beside_best) {
      FeatureMatrix rows(data.rows.width());
      std::size_t index = pool.size();
      for (const Point& point : points) {
        if (is_taken(point) || !seen.insert(point).second) continue;
        pool.push_back({.point = point, .row = encoder_.encode(point), .beside_best = beside_best});
        rows.push_back(pool.back().row);
      }
      for (const Prediction& prediction : model.predict(rows)) {
        pool[index].mean = prediction.mean;
        pool[index++].score = prediction.mean + optimism * std::sqrt(prediction.variance);
      }
    };
    for (std::size_t rank = 0; rank < 3; ++rank) {
      consider(space_.neighbours(trials[rank].point), rank == 0);
    }
    std::vector<Point> samples(500);
    for (Point& point : samples) point = space_.sample(random_);
    consider(samples, false);
    for (int round = 0; round < 3; ++round) {
      std::ranges::stable_sort(pool, std::greater(), &Candidate::score);
      for (std::size_t rank = 0; rank < std::min<std::size_t>(3, pool.size()); ++rank) {
        consider(space_.neighbours(pool[rank].point), false);
      }
    }
    std::ranges::stable_sort(pool, std::greater(), &Candidate::score);
    std::size_t kept = 0;
    std::erase_if(pool, [&](const Candidate& next) { return ++kept > 200 && !next.beside_best; });
    return spread_picks(model, pool, count);
  }

  // Each pick lowers the variance of the candidates like it, as if it had been measured.
  std::vector<Point> spread_picks(const GaussianProcess& model, const std::vector<Candidate>& pool,
                                  std::size_t count) {
    const std::size_t size = pool.size();
    FeatureMatrix rows(encoder_.features().size());
    for (const Candidate& candidate : pool) rows.push_back(candidate.row);
    std::vector<float> joint = model.joint_covariance(rows);
    std::vector<Point> picks;
    while (picks.size() < std::min(count, size)) {
      const bool local = ++picked_ % 4 == 0;
      std::size_t best = 0;
      std::pair best_key(false, -HUGE_VAL);
      for (std::size_t index = 0; index < size; ++index) {
        if (is_taken(pool[index].point)) continue;
        const double deviation = std::sqrt(std::max(joint[index * size + index], 0.0F));
        const std::pair key(local && pool[index].beside_best, pool[index].mean + optimism * deviation);
        if (key > best_key) std::tie(best, best_key) = std::pair(index, key);
      }
      claim(picks.emplace_back(pool[best].point));
      const std::vector<float> column(joint.begin() + best * size, joint.begin() + (best + 1) * size);
      const auto variance = static_cast<float>(column[best] + hyperparameters_.noise_variance);
      for (std::size_t row = 0; row < size; ++row) {
        for (std::size_t other = 0; other < size; ++other) {
          joint[row * size + other] -= column[row] / variance * column[other];
        }
      }
    }
    return picks;
  }

  Space space_;
  Random random_;
  FeatureEncoder encoder_;
  Hyperparameters hyperparameters_;
  std::vector<Observation> trials_;
  std::unordered_map<Point, std::size_t, PointHash> places_;
  std::size_t picked_ = 0;
};

}  // namespace

std::unique_ptr<Strategy> make_model_strategy(const Space& space, const SearchSettings& settings) {
  return std::make_unique<ModelStrategy>(space, settings);
}

}  // namespace ocltune
