#include "ocltune/measure/worker/timing_rules.hpp"

#include <doctest/doctest.h>

#include <random>

#include "ocltune/base/number_text.hpp"
#include "ocltune/base/statistics.hpp"

namespace ocltune {
namespace {

/// Scores of simulated kernels whose times drift together, and are sometimes stalled.
std::vector<std::vector<double>> simulated_race(const std::vector<double>& true_ms,
                                                std::mt19937& random) {
  std::vector<std::vector<double>> scores(true_ms.size());
  std::lognormal_distribution<double> jitter(0, 0.04);
  double drift = 1;
  const Request request{.configs = std::vector<Config>(true_ms.size()), .time_limit_ms = 400};
  run_race(request, [&](std::size_t index) {
    drift *= 1.002;
    const double time_ms = true_ms[index] * drift * jitter(random) * (random() % 10 == 0 ? 2 : 1);
    scores[index].push_back(time_ms);
    return RaceRun{time_ms, time_ms};
  });
  return scores;
}

TEST_CASE("a race finds a 7 % lead through noise, and spends its rounds on the close ones") {
  std::mt19937 random(1);
  int right = 0;
  std::size_t rounds_of_close = 0;
  std::size_t rounds_of_far = 0;
  for (int race = 0; race < 200; ++race) {
    const auto scores = simulated_race({2.14, 2.0, 2.14, 8.0}, random);
    right += race_leader(scores) == 1 ? 1 : 0;
    rounds_of_close += scores[0].size();
    rounds_of_far += scores[3].size();
  }
  CHECK(right >= 195);
  CHECK(rounds_of_close > 2 * rounds_of_far);
}

TEST_CASE("the interval of a lead covers the truth") {
  std::mt19937 random(2);
  std::lognormal_distribution<double> jitter(0, 0.2);
  for (const std::size_t rounds : {6, 15, 200}) {
    int covered = 0;
    for (int repeat = 0; repeat < 400; ++repeat) {
      std::vector<double> fast(rounds);
      std::vector<double> slow(rounds);
      for (double& time_ms : fast) time_ms = jitter(random);
      for (double& time_ms : slow) time_ms = 3 * jitter(random);
      const Speedup speedup = paired_lead(fast, slow);
      covered += speedup.low <= 3 && speedup.high >= 3 ? 1 : 0;
    }
    CHECK(covered >= 370);
    CHECK(covered < 398);
  }
}

TEST_CASE("a lead keeps its meaning for negated throughputs") {
  CHECK(lead(2, 6) == 3);
  CHECK(lead(-6, -2) == 3);
  CHECK(lead(-1, 1) > 1);
  CHECK(lead(0, 0) == 1);
}

TEST_CASE("a tie is headlined as a tie") {
  CHECK(speedup_text({1.3, 0.9, 1.5}) == "a tie; measured 1.30x (0.900 to 1.50)");
  CHECK(speedup_text({1.3, 1.1, 1.5}) == "1.30x (1.10 to 1.50)");
}

TEST_CASE("losers get fewer runs than contenders") {
  CHECK(has_enough_runs({20}, 3));
  CHECK_FALSE(has_enough_runs({20}, 1.1));
  CHECK(is_too_slow(50, 50, 1));
  CHECK_FALSE(is_too_slow(50, 50, 10));
  CHECK_FALSE(is_too_slow(50, 50, std::nullopt));
}

}  // namespace
}  // namespace ocltune
