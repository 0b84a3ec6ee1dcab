#pragma once

#include <map>
#include <set>

#include "ocltune/tuner/tuning/finals.hpp"
#include "ocltune/tuner/tuning/sweep/sweep_phase.hpp"

namespace ocltune {

/// Settles the rule. What it sends to a shape is checked there on new inputs, and raced against the
/// default. Each configuration also gets the checks of a winner, and is tried at the edges of its
/// cases. After a failure, or a loss to the default, the rule is fitted again.
class SweepFinals {
 public:
  SweepFinals(const ShapeTunings& shapes, const TuneSettings& settings, SweepPhase& phase,
              const Stopwatch& clock);

  /// Unset if nothing works. Throws Cancelled.
  std::optional<Dispatch> decide();
  /// Of what the rule sends to a shape. Null where that is nothing that works.
  const FinalsResult* result_at(std::size_t shape) const;

 private:
  /// A shape's index, and what is sent there.
  using Choice = std::pair<std::size_t, Config>;
  struct Tested {
    FinalsResult result;
    bool is_slower_than_default = false;
    bool has_derived_sizes = false;
    bool reference_leaves_unwritten = false;
  };

  double credit(std::size_t shape, const std::optional<Config>& config) const;
  void choose(const Dispatch& dispatch);
  double ms_left() const;
  bool passes(ShapeTuning& shape, const Reply& reply);
  void test_determinism();
  bool test(const Choice& choice, double time_ms);
  bool race(const Choice& choice, double time_ms, Tested& tested);
  bool confirm(const Config& config);
  void check_edges(const Dispatch::Case& one);

  const ShapeTunings& shapes_;
  const TuneSettings& settings_;
  SweepPhase& phase_;
  const Stopwatch& clock_;
  double search_ms_;
  /// Of the latest rule.
  std::vector<Choice> choices_;
  int round_ = 0;
  std::map<Choice, Tested> passed_;
  /// They failed the checks of a winner, which no shape is exempt from.
  std::set<Config> rejected_;
  std::map<Config, Reply> simulated_;
  /// A command gave the very same result twice, so repeating it can tell nothing.
  bool is_deterministic_ = false;
};

}  // namespace ocltune
