#pragma once

#include <unordered_map>

#include "ocltune/search/sequence_strategy.hpp"
#include "ocltune/search/surrogate.hpp"

namespace ocltune {

/// Bayesian optimisation of one objective. Where the model has no candidate left, it falls back on
/// random search, which knows for certain when a space has run out.
class ModelStrategy : public SequenceStrategy {
 public:
  ModelStrategy(const Space& space, const SearchSettings& settings);

  std::vector<Point> ask(std::size_t count) override;
  void claim(const Point& point) override;
  void tell(const Observation& observation) override;
  void withdraw(const Point& point) override;
  void advise(const std::vector<Prior>& priors) override;

 protected:
  // These limits keep the time of an `ask` the same in any space and after any number of trials.
  // The largest automatic budget fits: a search that forgets trials returns to where they were.
  static constexpr std::size_t most_training_rows = 320;
  static constexpr std::size_t most_picks_at_once = 64;

  /// Updates the models, and gives the trials to look around, the most promising first.
  virtual std::vector<Observation> fit(const std::vector<Observation>& trials);
  virtual std::vector<Candidate> predict(std::vector<Point> points) const;
  virtual std::vector<Point> choose(std::vector<Candidate> shortlist,
                                    const std::vector<Point>& in_flight, std::size_t count) const;

  Space space_;
  Random random_;
  Surrogate surrogate_;

 private:
  bool is_worth_trying(const Point& point) const;
  std::vector<Point> pick(std::size_t count);
  std::vector<Candidate> promising_candidates(std::size_t count);
  void add_neighbours(const Point& point, std::vector<Point>& points);
  std::vector<Point> samples(std::size_t count);

  std::function<bool(const Point&)> is_refused_;
  std::vector<Point> opening_;
  std::vector<Point> in_flight_;
  std::vector<Observation> trials_;
  std::unordered_map<Point, std::size_t, PointHash> places_;
  std::vector<Observation> leaders_;
  bool is_fitted_ = false;
};

}  // namespace ocltune
