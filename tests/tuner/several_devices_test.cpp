#include <doctest/doctest.h>

#include <algorithm>

#include "fake_system.hpp"
#include "ocltune/measure/pool/scheduler.hpp"
#include "ocltune/measure/pool/worker_pool.hpp"

namespace ocltune::testing {
namespace {

/// Random search that notes the most trials that a prior of its advice held.
class Listener : public Strategy {
 public:
  Listener(const Space& space, std::size_t& heard)
      : inner_(make_strategy("random", space, {})), heard_(heard) {}

 private:
  std::vector<Point> ask(std::size_t count) override { return inner_->ask(count); }
  void claim(const Point& point) override { inner_->claim(point); }
  void tell(const Observation& observation) override { inner_->tell(observation); }
  void withdraw(const Point& point) override { inner_->withdraw(point); }
  void advise(const std::vector<Prior>& priors) override {
    for (const Prior& prior : priors) heard_ = std::max(heard_, prior.size());
  }

  std::unique_ptr<Strategy> inner_;
  std::size_t& heard_;
};

TEST_CASE("two kinds get a best each, hear of each other's trials, and take turns with a CPU") {
  FakeSystem system;
  system.settings.pool.device = "all";
  system.devices = {{.device_name = "first"},
                    {.type = "gpu", .card = "1", .device_name = "second"}};
  system.effect = [](const Run& run) {
    return Effect{FakeSystem::usual_ms(run.device_name == "first" ? run.x : run.x + 3)};
  };
  std::map<std::size_t, std::size_t> heard;
  system.settings.make_strategy = [&](const Space& space, const SearchSettings&) {
    return std::make_unique<Listener>(space, heard[heard.size()]);
  };
  const TuneResult result = system.tune();
  CHECK(best_x(result) == 5);
  CHECK(best_x(result.other_kinds.at(0)) == 2);
  CHECK(result.other_kinds.at(0).trials.size() == 12);
  CHECK(Store(system.settings.store).bests().size() == 2);
  CHECK(heard.at(0) >= 3);
  CHECK(heard.at(1) >= 3);
  CHECK(system.runs_overlapped_ms == 0);
}

TEST_CASE("two cards of one kind share one search, and are timed at once") {
  FakeSystem system;
  system.settings.pool.device = "gpus";
  system.devices = {{.type = "gpu", .card = "0"}, {.type = "gpu", .card = "1"}};
  const TuneResult result = system.tune();
  CHECK(result.other_kinds.empty());
  CHECK(best_x(result) == 5);
  REQUIRE(result.workers.size() == 2);
  CHECK(result.workers[0].trials + result.workers[1].trials == 12);
  for (const WorkerReport& worker : result.workers) {
    CHECK(worker.trials > 0);
    CHECK(worker.default_ms == 35);
  }
  CHECK(system.runs_overlapped_ms > 0);
}

TEST_CASE("a pool that runs behind another advances, but never while this host's CPU is timed") {
  FakeSystem system;
  system.settings.pool.workers = 1;
  Scheduler front(system.problem, system.settings.pool, false, system);
  Scheduler back(system.problem, system.settings.pool, false, system);
  WorkerPool tuning(front, front.first_group(), [&] { front.step(); });
  WorkerPool behind(back, back.first_group(), [&] { back.step(); });
  behind.run_behind(tuning);
  // Its runs take no time, so only its builds can overlap.
  system.effect = [](const Run& run) { return Effect{run.worker == 0 ? 90.0 : 0.0}; };
  const Request request{.configs = {{{"X", 1}}}};
  int replies = 0;
  behind.submit(request);
  for (int count = 0; count < 20; ++count) {
    tuning.ask(request);
    if (!behind.has_reply()) continue;
    replies += behind.next_reply() ? 1 : 0;
    behind.submit(request);
  }
  CHECK(replies >= 3);
  CHECK(system.builds_overlapped_ms == 0);
}

}  // namespace
}  // namespace ocltune::testing
