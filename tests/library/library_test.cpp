#include <doctest/doctest.h>

#include <algorithm>
#include <ocltune/ocltune.hpp>

#include "ocltune/base/files.hpp"
#include "ocltune/store/deploy/shipped_results.hpp"
#include "support/paths.hpp"
#include "workloads.hpp"

namespace ocltune::testing {
namespace {

Status status_at(const TuneResult& result, const Scope::value_type& setting) {
  for (const Trial& trial : result.trials) {
    if (trial.config.at(setting.first) == setting.second) return trial.status;
  }
  throw Error("it was not tried");
}

Problem parabola() {
  ProblemBuilder builder("parabola");
  builder.parameter("X", {0, 1, 2, 3, 4, 5, 6, 7});
  builder.workload(parabola_workload(), "", /*uses_device=*/false);
  return builder.build();
}

/// Tries the points from the last to the first.
class Backwards : public Strategy {
 public:
  explicit Backwards(const Space& space) {
    space.for_each([&](const Point& point) { return left_.push_back(point), true; });
  }

 private:
  std::vector<Point> ask(std::size_t) override {
    if (left_.empty()) return {};
    const Point point = left_.back();
    left_.pop_back();
    return {point};
  }
  void claim(const Point& point) override { std::erase(left_, point); }
  void tell(const Observation& observation) override { claim(observation.point); }
  void withdraw(const Point& point) override { left_.push_back(point); }

  std::vector<Point> left_;
};

TEST_CASE("terms keep C++'s grouping and its division") {
  const Handle<int> tile("TILE");
  const Handle<double> share("SHARE");
  const Handle<std::string> way("WAY");
  const Scope scope = {tile.set_to(7), share.set_to(0.5), way.set_to("tiles")};
  const auto value = [&](const Term& term) { return Expression(term.text()).evaluate(scope); };
  CHECK(value(20 - (tile - 1) / 4 * -2) == Value(22));
  CHECK(value(tile * share / 2) == Value(1.75));
  CHECK(value(if_else(way.is("tiles") && !(tile > 7), round_up(tile, 4), 0)) == Value(8));
  CHECK(value((tile < 8) < 2) == Value(1));
  CHECK(way.in(scope) == "tiles");
}

TEST_CASE("a function of the program accepts results that legitimately differ") {
  ProblemBuilder builder("divisor", R"(
    kernel void divisor(global const int* x, global int* y, int way) {
      y[get_global_id(0)] = way == 0 ? 2 : way == 1 ? x[get_global_id(0)] / 2 : 3;
    })");
  const auto way = builder.parameter("WAY", {0, 1, 2});
  const auto x = builder.input("x", std::vector{6, 10, 14});
  builder.launch({"divisor", {x, builder.output<int>("y", 3), scalar<int>(way)}, {3}});
  builder.verify(any_divisor_check());
  const TemporaryFolder folder;
  const TuneResult result =
      tune(builder.build(), {.pool = {.workers = 1}, .store = folder.path("store.db")});
  CHECK(status_at(result, way.set_to(0)) == Status::ok);
  CHECK(status_at(result, way.set_to(1)) == Status::ok);
  CHECK(status_at(result, way.set_to(2)) == Status::wrong_result);
}

TEST_CASE("a host function judges candidates on the program's own array") {
  ProblemBuilder builder("running_sum", R"(
    kernel void running_sum(global const int* x, global int* y, int n, int fault) {
      for (int i = 0, sum = 0; i < n; i++) y[i] = (sum += x[i]) + (fault == 1 && x[i] == 77);
      if (fault == 2 && n == 5) y[0]++;
      if (fault == 3) y[1L << 44] = 0;
    })");
  const auto n = builder.size("n", 100);
  // The first is wrong, so the default cannot be what stands in for the reference.
  const auto fault = builder.parameter("FAULT", {1, 2, 3, 0});
  std::vector<int> data(100, 2);
  data[50] = 77;
  const auto x = builder.input("x", data);
  const auto y = builder.output<int>("y", n);
  builder.launch({"running_sum", {x, y, scalar<int>(n), scalar<int>(fault)}, {1}, {1}});
  builder.check_sizes({n.set_to(5)});
  builder.reference(running_sum_reference());

  const TemporaryFolder folder;
  const Problem problem = builder.build();
  const TuneResult result = tune(
      problem, {.pool = {.workers = 1}, .store = folder.path("store"), .strategy = "exhaustive"});
  CHECK(status_at(result, fault.set_to(1)) == Status::wrong_result);
  CHECK(status_at(result, fault.set_to(2)) == Status::wrong_result);
  CHECK(status_at(result, fault.set_to(3)) == Status::crash);
  REQUIRE(result.best);
  CHECK(fault.in(result.best->config) == 0);

  Store store(folder.path("store"));
  CHECK(find_best(problem, result.device, store).match == Match::exact);
}

TEST_CASE("a program brings its own workload and strategy") {
  const TemporaryFolder folder;
  std::vector<std::int64_t> order;
  TuneSettings settings{.store = folder.path("store")};
  settings.make_strategy = [](const Space& space, const SearchSettings&) {
    return std::make_unique<Backwards>(space);
  };
  settings.on_progress = [&](const Progress& progress) {
    if (progress.latest != nullptr) order.push_back(progress.latest->config.at("X").integer());
  };
  const TuneResult result = tune(parabola(), settings);
  CHECK(order == std::vector<std::int64_t>{0, 7, 6, 5, 4, 3, 2, 1});
  CHECK(status_at(result, {"X", 3}) == Status::crash);
  CHECK(to_text(result.best.value().config) == "X=5");
}

TEST_CASE("a callback cancels, and the trials so far are kept") {
  const TemporaryFolder folder;
  std::atomic<bool> cancel = false;
  TuneSettings settings{.pool = {.cancel = &cancel}, .store = folder.path("store")};
  settings.on_progress = [&](const Progress& progress) { cancel = progress.trials.size() >= 2; };
  const TuneResult result = tune(parabola(), settings);
  CHECK(result.end == TuneEnd::interrupted);
  Store store(settings.store);
  CHECK(export_trials(store, study_of(parabola(), result.device)).rows.size() == 2);
}

TEST_CASE("a builder's mistakes name their cause") {
  ProblemBuilder builder("faulty", "kernel void work(global int* y) {}");
  const auto y = builder.output<int>("y", 4);
  CHECK_THROWS_WITH_AS(builder.output<int>("y", 4), doctest::Contains("twice"), Error);
  builder.parameter("GROUP", {1, 2});
  builder.launch({"work", {y}, {"GRUOP"}});
  CHECK_THROWS_WITH_AS(builder.build(), doctest::Contains("'GROUP'"), Error);

  HostArrays arrays({});
  arrays.add("y", Scalar::i32, "1234");
  CHECK_THROWS_WITH_AS(arrays.array<float>("y"), "'y' holds int, not float", Error);
}

TEST_CASE("every file in results/ is shipped, as export wrote it") {
  const auto is_json = [](const auto& file) { return file.path().extension() == ".json"; };
  CHECK(
      std::ssize(shipped_results()) ==
      std::ranges::count_if(std::filesystem::directory_iterator(source_path("results")), is_json));
  for (const std::string_view text : shipped_results()) {
    std::vector<BestEntry> entries;
    for (const ProblemBests& problem : parse_bests_file(text)) {
      entries.insert(entries.end(), problem.begin(), problem.end());
    }
    // The format's version may have risen since.
    const std::string written = bests_file_text(entries);
    CHECK(written.substr(written.find("problems")) == text.substr(text.find("problems")));
  }
}

}  // namespace
}  // namespace ocltune::testing
