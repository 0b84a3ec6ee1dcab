#include <doctest/doctest.h>

#include <algorithm>
#include <filesystem>
#include <random>
#include <set>

#include "fake_system.hpp"

namespace ocltune::testing {
namespace {

using Task = Request::Task;

std::size_t comparison_runs(const FakeSystem& system, int x) {
  return static_cast<std::size_t>(std::ranges::count_if(
      system.runs, [&](const Run& run) { return run.x == x && run.is_comparison; }));
}

/// A busy machine: a load that comes and goes, jitter, and stalls of a scheduler's time slice.
class Noise {
 public:
  explicit Noise(std::uint64_t seed) : random_(seed) {}

  double operator()(double time_ms) {
    if (random_() % 12 == 0) load_ = random_() % 2 == 0 ? 1 : 1.8;
    const double stall_ms = random_() % 8 == 0 ? 4.0 * static_cast<double>(1 + random_() % 3) : 0;
    return time_ms * load_ * jitter_(random_) + stall_ms;
  }

 private:
  std::mt19937_64 random_;
  std::lognormal_distribution<double> jitter_{0, 0.05};
  double load_ = 1;
};

/// Of 200 tunings on a busy machine, in which all but the default are `truth` times faster.
std::vector<Speedup> noisy_speedups(double default_ms, double truth) {
  FakeSystem system;
  std::vector<Speedup> speedups;
  for (std::uint64_t seed = 0; seed < 200; ++seed) {
    Noise noise(seed);
    system.runs.clear();
    system.settings.seed = seed;
    system.effect = [&](const Run& run) {
      return Effect{noise(run.x == 0 ? default_ms : default_ms / truth)};
    };
    std::filesystem::remove(system.settings.store);
    speedups.push_back(system.tune().best.value().speedup.value());
  }
  return speedups;
}

TEST_CASE("identical configurations get a speedup in at most 2.5 % of tunings on a busy machine") {
  for (const double time_ms : {1.0, 12.0}) {
    CHECK(std::ranges::count(noisy_speedups(time_ms, 1), false, &Speedup::is_tie) <= 5);
  }
}

TEST_CASE("a true speedup is proved on a busy machine, and its interval covers the truth") {
  const std::vector<Speedup> speedups = noisy_speedups(6, 2);
  CHECK(std::ranges::count(speedups, false, &Speedup::is_tie) >= 190);
  const auto covers = [](const Speedup& speedup) { return speedup.low <= 2 && speedup.high >= 2; };
  CHECK(std::ranges::count_if(speedups, covers) >= 190);
}

TEST_CASE("the speedup owes nothing to the rounds that chose the leader") {
  FakeSystem system;
  system.effect = [](const Run& run) {
    return Effect{run.x == 5 && !run.is_comparison ? 8.0 : 10.0};
  };
  const TuneResult result = system.tune();
  CHECK(result.best->speedup.value().is_tie());
  CHECK(result.best->time_ms == 10);
}

TEST_CASE("the default wins if it proves faster than the leader") {
  FakeSystem system;
  system.effect = [](const Run& run) {
    return Effect{run.x == 0 && run.is_comparison ? 5 : FakeSystem::usual_ms(run.x)};
  };
  CHECK(best_x(system.tune()) == 0);
}

TEST_CASE("long runs get six rounds for an interval, or none is given") {
  FakeSystem system;
  system.settings.pool.workers = 1;
  system.effect = [](const Run& run) { return Effect{40 * FakeSystem::usual_ms(run.x)}; };
  SUBCASE("without a time budget") {
    const Speedup speedup = system.tune().best->speedup.value();
    CHECK(speedup.value == doctest::Approx(3.5));
    CHECK(speedup.low == doctest::Approx(3.5));
    CHECK(comparison_runs(system, 0) == 6);
    CHECK(comparison_runs(system, 5) == 6);
  }
  SUBCASE("with too little time") {
    system.settings.budget.seconds = 12;
    const TuneResult result = system.tune();
    CHECK(system.now_ms() <= 12'000);
    CHECK(comparison_runs(system, 0) < 6);
    CHECK_FALSE(result.best->speedup);
    CHECK(result.best->default_time_ms == 1400);
  }
  SUBCASE("a captured launch gets them even so, as exec needs a speedup") {
    system.problem.plan.captured =
        CapturedLaunch{.programs = {"0"}, .launch = {.kernel = "k", .global = {Expression("1")}}};
    system.settings.budget.seconds = 20;
    CHECK(system.tune().best->speedup.value().low > 1);
    CHECK(system.now_ms() > 20'000);
    CHECK(comparison_runs(system, 0) == 6);
  }
}

TEST_CASE("scores without a finite ratio give no speedup") {
  FakeSystem system;
  system.effect = [](const Run& run) { return Effect{run.x == 5 ? 1e-320 : 10}; };
  const TuneResult result = system.tune();
  CHECK(best_x(result) == 5);
  CHECK_FALSE(result.best->speedup);
}

TEST_CASE("a leader that fails at any stage of the finals gets its status, and the next moves up") {
  for (const Fault fault : {Fault::wrong_result, Fault::crash, Fault::hang}) {
    for (const int stage : {0, 1, 2}) {
      FakeSystem system;
      system.effect = [&](const Run& run) {
        const bool is_due = run.task == (stage == 0 ? Task::verify : Task::race) &&
                            run.is_comparison == (stage == 2);
        return Effect{FakeSystem::usual_ms(run.x) + (run.x == 6 ? 0.5 : 0),
                      run.x == 5 && is_due ? fault : Fault::none};
      };
      const TuneResult result = system.tune();
      const Status status = fault == Fault::crash  ? Status::crash
                            : fault == Fault::hang ? Status::timeout
                                                   : Status::wrong_result;
      CHECK(failures_of(result) == std::map<int, Status>{{5, status}});
      CHECK(best_x(result) == 4);
    }
  }
}

TEST_CASE("a lucky time in the search does not keep the true best out of the finals") {
  FakeSystem system;
  system.effect = [](const Run& run) {
    return Effect{run.x == 9 && run.earlier == 0 ? 1 : FakeSystem::usual_ms(run.x)};
  };
  CHECK(best_x(system.tune()) == 5);
}

TEST_CASE("the stored best stays in a tie, and goes when it is beaten") {
  FakeSystem system;
  CHECK(best_x(system.tune()) == 5);
  for (const double rival_ms : {9.99, 8.0}) {
    system.effect = [&](const Run& run) {
      return Effect{run.x == 4 ? rival_ms + (run.earlier % 3 == 0 ? 0.1 : 0)
                               : FakeSystem::usual_ms(run.x)};
    };
    const TuneResult result = system.tune();
    CHECK(best_x(result) == (rival_ms > 9 ? 5 : 4));
    CHECK(result.tied.size() == (rival_ms > 9 ? 1 : 0));
  }
}

TEST_CASE("on a cluster, long checks are repeated side by side, and each race is on one worker") {
  FakeSystem system;
  system.use_cluster(12);
  system.effect = [](const Run& run) { return Effect{20 * FakeSystem::usual_ms(run.x)}; };
  CHECK(best_x(system.tune()) == 5);
  CHECK(system.count_runs(5, Task::verify) == 3);
  std::map<bool, std::set<std::size_t>> workers;
  for (const Run& run : system.runs) {
    if (run.task == Task::race) workers[run.is_comparison].insert(run.worker);
  }
  CHECK(workers[false].size() == 1);
  CHECK(workers[true].size() == 1);
}

TEST_CASE("an interrupt in the finals leaves the best so far, with no claim of a speedup") {
  FakeSystem system;
  system.effect = [&](const Run& run) {
    system.cancel = run.is_comparison;
    return Effect{FakeSystem::usual_ms(run.x)};
  };
  const TuneResult result = system.tune();
  CHECK(result.end == TuneEnd::interrupted);
  CHECK(best_x(result) == 5);
  CHECK_FALSE(result.best->speedup);
}

}  // namespace
}  // namespace ocltune::testing
