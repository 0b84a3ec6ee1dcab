#include "ocltune/search/model_strategy.hpp"

#include <algorithm>
#include <cmath>

#include "ocltune/search/batch.hpp"
#include "ocltune/search/merit.hpp"
#include "ocltune/search/offspring.hpp"

namespace ocltune {
namespace {

constexpr std::size_t most_neighbours = 200;
constexpr std::size_t fresh_samples = 100;
constexpr int climbs = 2;

}  // namespace

ModelStrategy::ModelStrategy(const Space& space, const SearchSettings& settings)
    : SequenceStrategy(shuffled_points(space, settings.seed)),
      space_(space),
      random_(settings.seed),
      surrogate_(space, settings),
      is_refused_(settings.is_refused),
      opening_(opening_points(surrogate_.priors(), space)) {
  // Advice may be wrong, so half of a small budget is left for the model to find that out.
  if (settings.trial_budget)
    opening_.resize(std::min(opening_.size(), (*settings.trial_budget + 1) / 2));
}

std::vector<Point> ModelStrategy::ask(std::size_t count) {
  std::vector<Point> picks;
  const auto take = [&](const std::vector<Point>& points) {
    for (const Point& point : points) {
      claim(point);
      picks.push_back(point);
    }
    return !points.empty();
  };
  for (const Point& point : opening_) {
    if (picks.size() < count && is_worth_trying(point)) take({point});
  }
  while (picks.size() < count) {
    if (!take(pick(std::min(count - picks.size(), most_picks_at_once)))) break;
  }
  take(SequenceStrategy::ask(count - picks.size()));
  return picks;
}

void ModelStrategy::claim(const Point& point) {
  SequenceStrategy::claim(point);
  in_flight_.push_back(point);
}

void ModelStrategy::tell(const Observation& observation) {
  SequenceStrategy::tell(observation);
  std::erase(in_flight_, observation.point);
  const auto [place, is_new] = places_.try_emplace(observation.point, trials_.size());
  if (is_new) trials_.emplace_back();
  trials_[place->second] = observation;
  is_fitted_ = false;
}

void ModelStrategy::withdraw(const Point& point) {
  SequenceStrategy::withdraw(point);
  std::erase(in_flight_, point);
}

void ModelStrategy::advise(const std::vector<Prior>& priors) {
  surrogate_.replace_priors(priors, space_);
  // Their winners only: a whole opening for each piece of news would use up the budget.
  opening_ = opening_points(surrogate_.priors(), space_);
  opening_.resize(std::min(opening_.size(), surrogate_.priors().size()));
  is_fitted_ = false;
}

std::vector<Observation> ModelStrategy::fit(const std::vector<Observation>& trials) {
  std::vector<Observation> training = telling_trials(trials, most_training_rows);
  surrogate_.fit(training);
  return training;
}

std::vector<Candidate> ModelStrategy::predict(std::vector<Point> points) const {
  return surrogate_.predict(std::move(points));
}

std::vector<Point> ModelStrategy::choose(std::vector<Candidate> shortlist,
                                         const std::vector<Point>& in_flight,
                                         std::size_t count) const {
  return pick_batch(surrogate_, std::move(shortlist), in_flight, count);
}

bool ModelStrategy::is_worth_trying(const Point& point) const {
  return !is_taken(point) && !(is_refused_ && is_refused_(point));
}

std::vector<Point> ModelStrategy::pick(std::size_t count) {
  if (!is_fitted_) {
    leaders_ = fit(trials_);
    is_fitted_ = true;
  }
  std::vector<Candidate> shortlist = promising_candidates(std::max<std::size_t>(64, 8 * count));
  const auto latest = static_cast<std::ptrdiff_t>(std::min(in_flight_.size(), most_picks_at_once));
  return choose(std::move(shortlist), {in_flight_.end() - latest, in_flight_.end()}, count);
}

/// Looks around the best trials and all over the space, and then climbs from the best it saw.
std::vector<Candidate> ModelStrategy::promising_candidates(std::size_t count) {
  std::vector<Candidate> pool;
  std::unordered_set<Point, PointHash> seen;
  const auto consider = [&](std::vector<Point> points) {
    std::erase_if(points, [&](const Point& point) {
      return !seen.insert(point).second || !is_worth_trying(point);
    });
    std::ranges::move(predict(std::move(points)), std::back_inserter(pool));
    std::ranges::stable_sort(pool, std::greater(), &Candidate::score);
    pool.resize(std::min(pool.size(), count));
  };
  std::vector<Point> points = samples(fresh_samples);
  std::ranges::sample(surrogate_.expectation().plausible_points(), std::back_inserter(points),
                      fresh_samples, random_);
  for (const PriorModel* prior : surrogate_.priors_in_use()) {
    points.insert(points.end(), prior->favourites.begin(), prior->favourites.end());
  }
  for (std::size_t rank = 0; rank < std::min<std::size_t>(3, leaders_.size()); ++rank) {
    add_neighbours(leaders_[rank].point, points);
  }
  if (space_.listing() == nullptr) {
    std::ranges::move(offspring(space_, leaders_, random_), std::back_inserter(points));
  }
  consider(std::move(points));
  for (int climb = 0; climb < climbs; ++climb) {
    points.clear();
    for (std::size_t rank = 0; rank < std::min<std::size_t>(4, pool.size()); ++rank) {
      add_neighbours(pool[rank].point, points);
    }
    consider(std::move(points));
  }
  return pool;
}

void ModelStrategy::add_neighbours(const Point& point, std::vector<Point>& points) {
  std::vector<Point> neighbours = space_.neighbours(point);
  std::sample(std::make_move_iterator(neighbours.begin()),
              std::make_move_iterator(neighbours.end()), std::back_inserter(points),
              most_neighbours, random_);
}

std::vector<Point> ModelStrategy::samples(std::size_t count) {
  std::vector<Point> points(count);
  for (Point& point : points) point = space_.sample(random_);
  return points;
}

}  // namespace ocltune
