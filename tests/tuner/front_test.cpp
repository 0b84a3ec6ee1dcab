#include <doctest/doctest.h>

#include <algorithm>

#include "fake_system.hpp"
#include "ocltune/problem/goal.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::testing {
namespace {

using Task = Request::Task;

std::vector<int> members_of(const TuneResult& result) {
  std::vector<int> members;
  for (const FrontMember& member : result.best.value().front.members) {
    members.push_back(static_cast<int>(member.config.at("X").integer()));
  }
  return members;
}

TEST_CASE("each member of a front is verified, and one that fails makes way") {
  FakeSystem system;
  set_goal(system.problem, {"time_ms", "X"}, {});
  system.effect = [](const Run& run) {
    const bool fails = run.x == 5 && run.task == Task::verify;
    return Effect{run.x == 6 ? 10.5 : FakeSystem::usual_ms(run.x),
                  fails ? Fault::wrong_result : Fault::none};
  };
  const TuneResult result = system.tune();
  CHECK(members_of(result) == std::vector{6, 4, 3, 2, 1, 0});
  CHECK(failures_of(result) == std::map<int, Status>{{5, Status::wrong_result}});
  for (const int x : members_of(result)) {
    CHECK(system.count_runs(x, Task::verify) > 0);
    CHECK(system.count_runs(x, Task::race) >= 3);
  }
  CHECK(best_x(result) == 3);
  CHECK(Store(system.settings.store).bests().at(0).front.members.size() == 6);
}

TEST_CASE("a winner that breaks the requirement when it is timed again makes way") {
  FakeSystem system;
  set_goal(system.problem, {"time_ms + 10 * X"}, {"time_ms < 15"});
  system.effect = [](const Run& run) {
    return Effect{FakeSystem::usual_ms(run.x) + (run.x == 3 && run.task == Task::race ? 2 : 0)};
  };
  const TuneResult result = system.tune();
  CHECK(best_x(result) == 4);
  CHECK(failures_of(result).count(3) == 0);
  CHECK(std::ranges::count(result.tied, result.best->default_config) == 0);
}

TEST_CASE("an interrupted tuning leaves a verified front in the store") {
  FakeSystem system;
  set_goal(system.problem, {"time_ms", "X"}, {});
  const BestEntry verified = system.tune().best.value();
  system.effect = [&](const Run& run) {
    system.cancel = true;
    return Effect{FakeSystem::usual_ms(run.x)};
  };
  const TuneResult result = system.tune();
  CHECK(result.end == TuneEnd::interrupted);
  CHECK(result.stored_best_kept == verified.config);
}

TEST_CASE("a portable tuning gives every device the configuration that loses least on any") {
  FakeSystem system;
  system.settings.portable = true;
  CHECK_THROWS_WITH_AS(system.tune(), doctest::Contains("two or more kinds"), Error);

  system.settings.pool.device = "all";
  system.devices = {{.device_name = "first"},
                    {.type = "gpu", .card = "1", .device_name = "second"}};
  system.effect = [](const Run& run) {
    if (run.device_name == "first") return Effect{FakeSystem::usual_ms(run.x)};
    const bool fails = run.x == 8 && run.task == Task::verify;
    return Effect{3 * FakeSystem::usual_ms(run.x - 4), fails ? Fault::wrong_result : Fault::none};
  };
  const TuneResult result = system.tune();
  for (const TuneResult& kind : {result, result.other_kinds.at(0)}) {
    CHECK(members_of(kind) == std::vector{5, 6, 7, 9});
    CHECK(best_x(kind) == 7);
  }
  CHECK(result.best->front.objectives.back() == "time_ms on second");
  CHECK(result.other_kinds.at(0).best->time_ms == 42);
  CHECK(Store(system.settings.store).bests().size() == 2);
  CHECK(system.runs_overlapped_ms == 0);
}

}  // namespace
}  // namespace ocltune::testing
