#include <doctest/doctest.h>

#include <algorithm>

#include "fake_system.hpp"
#include "ocltune/store/study.hpp"

namespace ocltune::testing {
namespace {

using Failures = std::map<int, Status>;

/// The first `times` runs of one X suffer a fault.
void add_fault(FakeSystem& system, int x, Fault fault, std::size_t times = 1000,
               double after_ms = 1) {
  system.effect = [=, usual = system.effect](const Run& run) {
    return run.x == x && run.earlier < times ? Effect{after_ms, fault} : usual(run);
  };
}

/// The result and the store hold each X once, with its true time unless it has failed.
TuneResult check_complete(FakeSystem& system, const Failures& failures = {}) {
  const TuneResult result = system.tune();
  CHECK(best_x(result) == 5);
  CHECK(failures_of(result) == failures);
  const std::vector<Trial> stored =
      Store(system.settings.store).trials(study_of(system.problem, result.device));
  CHECK(stored.size() == 12);
  for (const Trial& trial : stored) {
    const auto x = static_cast<int>(trial.config.at("X").integer());
    if (!failures.contains(x)) CHECK(trial.time_ms.value_or(0) == FakeSystem::usual_ms(x));
  }
  return result;
}

std::size_t workers_lost(const TuneResult& result) {
  return static_cast<std::size_t>(std::ranges::count(result.workers, true, &WorkerReport::lost));
}

TEST_CASE("a crash counts only if a new worker repeats it, and a hang costs its deadline") {
  FakeSystem system;
  std::size_t starts = 0;
  SUBCASE("on this host") {
    starts = 1 + 4;
    system.settings.pool.workers = 1;
  }
  SUBCASE("behind a launcher, which keeps its place") { system.use_cluster(starts = 2); }
  add_fault(system, 1, Fault::crash, 1);
  add_fault(system, 2, Fault::crash);
  add_fault(system, 3, Fault::hang);
  const TuneResult result = check_complete(system, {{2, Status::crash}, {3, Status::timeout}});
  CHECK(system.count_runs(2) == 2);
  CHECK(system.count_runs(3) == 1);
  CHECK(system.commands.size() == starts);
  CHECK(result.search_ms > 2000);
  CHECK(result.search_ms < 4000);
}

TEST_CASE("a timeout is tried again only under a longer deadline") {
  FakeSystem system;
  system.effect = [](const Run& run) {
    return Effect{run.x == 7 ? 1500 : FakeSystem::usual_ms(run.x)};
  };
  system.settings.pool.timeouts.run_seconds = 0.7;
  CHECK(failures_of(system.tune()) == Failures{{7, Status::timeout}});
  system.tune();
  CHECK(system.count_runs(7) == 1);
  system.settings.pool.timeouts.run_seconds = 60;
  CHECK(failures_of(system.tune()).empty());
}

TEST_CASE("on a GPU that drives a display, a hang is never repeated") {
  for (const bool drives_display : {false, true}) {
    FakeSystem system;
    system.node = [=](std::size_t) {
      return Node{.type = "gpu", .drives_display = drives_display};
    };
    // The driver ends the first; the second outlasts the deadline; the third is no hang.
    add_fault(system, 1, Fault::crash, 1000, 1500);
    add_fault(system, 2, Fault::hang);
    add_fault(system, 3, Fault::crash, 1);
    check_complete(system,
                   {{1, drives_display ? Status::timeout : Status::crash}, {2, Status::timeout}});
    system.settings.pool.timeouts.run_seconds = 30;
    system.tune();
    CHECK(system.count_runs(1) == (drives_display ? 1 : 2));
    CHECK(system.count_runs(2) == (drives_display ? 1 : 2));
  }
}

TEST_CASE("workers take turns on shared hardware, and only a CPU's timing pauses their builds") {
  FakeSystem system;
  system.settings.pool.workers = 4;
  bool is_cpu = true;
  bool has_own_cards = false;
  SUBCASE("a CPU") {}
  SUBCASE("a GPU") { is_cpu = false; }
  SUBCASE("launched workers on one CPU") { system.use_cluster(4); }
  SUBCASE("launched workers on cards of their own") {
    system.use_cluster(4);
    is_cpu = false;
    has_own_cards = true;
  }
  system.node = [&](std::size_t worker) {
    return Node{.type = is_cpu ? "cpu" : "gpu",
                .card = has_own_cards ? std::to_string(worker) : ""};
  };
  check_complete(system);
  CHECK((system.runs_overlapped_ms > 0) == has_own_cards);
  CHECK((system.builds_overlapped_ms > 0) == !is_cpu);
}

TEST_CASE("a compiler that never returns costs one trial") {
  FakeSystem system;
  add_fault(system, 7, Fault::build_hangs);
  const TuneResult result = check_complete(system, {{7, Status::timeout}});
  CHECK(result.search_ms > 30'000);
  CHECK_FALSE(result.trials.back().bound_ms);
}

TEST_CASE("a paused build is not charged for another worker's long run") {
  FakeSystem system;
  system.settings.pool.timeouts = {.run_seconds = 10, .build_seconds = 0.2};
  system.effect = [](const Run& run) { return Effect{20 * FakeSystem::usual_ms(run.x)}; };
  CHECK(failures_of(system.tune()).empty());
}

TEST_CASE("no worker waits for the slowest trial") {
  FakeSystem system;
  system.use_cluster(2);
  system.effect = [](const Run& run) {
    return Effect{run.x == 1 ? 1900 : FakeSystem::usual_ms(run.x)};
  };
  const TuneResult result = system.tune();
  CHECK(result.trials.size() == 12);
  CHECK(result.trials.back().config.at("X") == Value(1));
}

TEST_CASE("a lost or silent node is no fault of its candidate, until five are lost with it") {
  FakeSystem system;
  system.use_cluster(2);
  system.settings.pool.timeouts.run_seconds = 1;
  SUBCASE("lost") {
    add_fault(system, 7, Fault::node_lost, 4);
    CHECK(workers_lost(check_complete(system)) == 4);
    CHECK(system.notices.size() == 4);
  }
  SUBCASE("silent for longer than the deadline") {
    add_fault(system, 7, Fault::node_silent, 1);
    CHECK(workers_lost(check_complete(system)) == 1);
  }
  SUBCASE("always lost") {
    add_fault(system, 7, Fault::node_lost);
    CHECK(workers_lost(check_complete(system, {{7, Status::crash}})) == 5);
  }
}

TEST_CASE("the only worker's replacement gets its further tries at the default") {
  FakeSystem system;
  system.use_cluster(1);
  system.effect = [](const Run& run) {
    return Effect{FakeSystem::usual_ms(run.x) * (run.x == 0 && run.earlier == 1 ? 3 : 1)};
  };
  add_fault(system, 7, Fault::node_lost, 1);
  check_complete(system);
  CHECK(system.count_runs(0) == 3);
}

TEST_CASE("a worker that stays queued holds nothing up, and the queue is no part of a budget") {
  FakeSystem system;
  system.use_cluster(2);
  system.settings.budget.seconds = 5;
  system.node = [](std::size_t worker) { return Node{.queued_ms = worker == 0 ? 1e9 : 8000}; };
  CHECK(check_complete(system).workers.size() == 1);
  CHECK(system.cancelled_launches == 1);
  CHECK(system.notices.size() == 1);
}

TEST_CASE("a launcher that fails for some workers costs only those, and is reported once") {
  FakeSystem system;
  system.use_cluster(4);
  system.node = [](std::size_t worker) { return Node{.is_unreachable = worker > 0}; };
  system.effect = [](const Run& run) { return Effect{100 * FakeSystem::usual_ms(run.x)}; };
  CHECK(best_x(system.tune()) == 5);
  CHECK(system.notices.size() == 1);
  CHECK(system.commands.size() == 1 + 3 * 4);
}

TEST_CASE("when no worker is left, the best so far is kept") {
  FakeSystem system;
  system.use_cluster(1);
  system.effect = [&](const Run& run) {
    return Effect{FakeSystem::usual_ms(run.x),
                  system.runs.size() > 4 ? Fault::node_lost : Fault::none};
  };
  const TuneResult result = system.tune();
  CHECK(result.end == TuneEnd::device_lost);
  CHECK(failures_of(result).empty());
  CHECK(best_x(result) == 3);
}

/// Worker 0 measures several trials before the two others arrive.
void let_an_outlier_come_first(FakeSystem& system, const std::function<Effect(int x)>& its_effect) {
  system.use_cluster(3);
  system.node = [](std::size_t worker) {
    return Node{.host = std::to_string(worker), .queued_ms = worker == 0 ? 0.0 : 300.0};
  };
  system.effect = [=](const Run& run) {
    return run.worker == 0 ? its_effect(run.x) : Effect{FakeSystem::usual_ms(run.x)};
  };
}

TEST_CASE("an outlier is named once, and nothing of it stays, even if it came first") {
  FakeSystem system;
  Fault fault = Fault::none;
  SUBCASE("slow") {}
  SUBCASE("slow for the default, and failing otherwise") { fault = Fault::wrong_result; }
  let_an_outlier_come_first(system, [&](int x) {
    return Effect{2 * FakeSystem::usual_ms(x), x == 0 ? Fault::none : fault};
  });
  const std::vector<WorkerReport> workers = check_complete(system).workers;
  CHECK(system.count_runs(1) == 2);
  CHECK(workers.at(0).outlier.value_or("").find("2.0x slower") != std::string::npos);
  CHECK(workers.at(0).trials == 0);
  CHECK_FALSE(workers.at(1).outlier);
  CHECK(system.notices.size() == 1);
}

TEST_CASE("a node on which only the default fails is set aside") {
  FakeSystem system;
  system.use_cluster(2);
  system.effect = [](const Run& run) {
    return Effect{FakeSystem::usual_ms(run.x), run.worker == 0 ? Fault::wrong_result : Fault::none};
  };
  CHECK(check_complete(system).workers.at(0).outlier.value_or("").starts_with("the default fails"));
}

TEST_CASE("whenever it is interrupted, a tuning names no trial of a worker that was set aside") {
  std::size_t after_setting_aside = 0;
  for (std::size_t last_run = 2; last_run < 24; ++last_run) {
    FakeSystem system;
    let_an_outlier_come_first(system, [](int x) { return Effect{FakeSystem::usual_ms(x) / 10}; });
    system.effect = [&, effect = system.effect](const Run& run) {
      system.cancel = system.runs.size() >= last_run;
      return effect(run);
    };
    const TuneResult result = system.tune();
    CAPTURE(last_run);
    CHECK(result.end == TuneEnd::interrupted);
    if (!result.workers.at(0).outlier) continue;
    ++after_setting_aside;
    if (result.best) CHECK(result.best->time_ms == FakeSystem::usual_ms(best_x(result)));
  }
  CHECK(after_setting_aside >= 3);
}

TEST_CASE("an interrupt ends a hang at once, blames no one, and loses no trial") {
  FakeSystem system;
  system.settings.pool.workers = 1;
  system.effect = [&](const Run& run) {
    system.cancel = run.x == 4 && run.earlier == 0;
    return Effect{FakeSystem::usual_ms(run.x), system.cancel ? Fault::hang : Fault::none};
  };
  const TuneResult result = system.tune();
  CHECK(system.now_ms() < 1000);
  CHECK(failures_of(result).empty());
  CHECK(best_x(result) == 3);
  CHECK_FALSE(result.best->speedup);
  CHECK_FALSE(result.best->not_sanitized.empty());
  system.cancel = false;
  check_complete(system);
  CHECK(system.count_runs(3) == 1);
}

TEST_CASE("a worker's path is quoted for ssh alone") {
  const auto path_for = [](const char* launcher, const char* program) {
    FakeSystem system;
    system.settings.budget.trials = 1;
    system.settings.pool = {.launcher = {launcher, "%w"}, .worker_program = program};
    system.tune();
    return system.commands.at(0).at(2);
  };
  CHECK(path_for("/usr/bin/ssh", "/Ann's tools/ocltune") == "'/Ann'\\''s tools/ocltune'");
  CHECK(path_for("ssh", "~/my bin/ocltune") == "~/'my bin/ocltune'");
  CHECK(path_for("srun", "/my bin/ocltune") == "/my bin/ocltune");
}

}  // namespace
}  // namespace ocltune::testing
