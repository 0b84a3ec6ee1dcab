#include <doctest/doctest.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <ocltune/ocltune.hpp>

#include "diary_workload.hpp"
#include "ocltune/base/files.hpp"

namespace ocltune::testing {
namespace {

/// A run of the diary workload, whose workers see the given PoCL devices.
class DiaryRun : public TemporaryFolder {
 public:
  explicit DiaryRun(const char* devices) {
    setenv("POCL_DEVICES", devices, 1);
    settings.store = path("store.db");
    settings.cut_short = false;
  }
  ~DiaryRun() { unsetenv("POCL_DEVICES"); }

  TuneResult tune() const {
    ProblemBuilder builder("diary");
    builder.parameter("X", {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
    builder.workload(diary_workload(), path("diary"), /*uses_device=*/true);
    return ocltune::tune(builder.build(), settings);
  }

  /// How many runs had another run, or a moment of building, inside them.
  std::size_t disturbed_runs() const {
    struct Entry {
      std::string what;
      std::int64_t begin = 0;
      std::int64_t end = 0;
    };
    std::vector<Entry> entries;
    std::ifstream diary(path("diary"));
    for (Entry entry; diary >> entry.what >> entry.begin >> entry.end;) entries.push_back(entry);
    REQUIRE(entries.size() > 12);
    return std::ranges::count_if(entries, [&](const Entry& run) {
      return std::ranges::any_of(entries, [&](const Entry& other) {
        return run.begin < other.begin && other.begin < run.end;
      });
    });
  }

  TuneSettings settings;
};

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

/// Every worker is there before the search goes on, whichever was slow to start.
void wait_after_first_trial(TuneSettings& settings) {
  settings.on_progress = [](const Progress& progress) {
    if (progress.latest != nullptr && progress.trials.size() == 1) sleep(1);
  };
}

TEST_CASE("two kinds get a best each, hear of each other's trials, and take turns on their CPU") {
  DiaryRun run("pthread basic");
  run.settings.pool.device = "all";
  std::map<int, std::size_t> heard;
  run.settings.make_strategy = [&](const Space& space, const SearchSettings&) {
    return std::make_unique<Listener>(space, heard[static_cast<int>(heard.size())]);
  };
  wait_after_first_trial(run.settings);
  const TuneResult result = run.tune();
  REQUIRE(result.other_kinds.size() == 1);
  for (const TuneResult* kind : {&result, &result.other_kinds.front()}) {
    CHECK(kind->trials.size() == 12);
    CHECK(kind->best->config.at("X") == Value(kind->device.name.starts_with("basic") ? 2 : 5));
  }
  CHECK(result.device.name != result.other_kinds.front().device.name);
  CHECK(Store(run.settings.store).bests().size() == 2);
  CHECK(heard.at(0) >= 3);
  CHECK(heard.at(1) >= 3);
  CHECK(run.disturbed_runs() == 0);
}

void check_shared_search(const TuneResult& result) {
  CHECK(result.other_kinds.empty());
  CHECK(result.trials.size() == 12);
  CHECK(result.best->config.at("X") == Value(5));
  REQUIRE(result.workers.size() == 2);
  CHECK(result.workers[0].trials + result.workers[1].trials == 12);
  for (const WorkerReport& worker : result.workers) {
    CHECK(worker.trials > 0);
    CHECK(worker.default_ms == 10300);
  }
}

TEST_CASE("twins share one search, and are timed at once only on different hosts") {
  DiaryRun run("pthread pthread");
  wait_after_first_trial(run.settings);
  bool is_apart = false;
  SUBCASE("two devices of this host") { run.settings.pool.device = "0,1"; }
  SUBCASE("two launched workers that land on one host") {
    run.settings.pool = {.device = "cpu", .workers = 2, .launcher = {"env"}};
  }
  SUBCASE("two hosts") {
    run.settings.pool = {.device = "cpu", .workers = 2, .launcher = {"env", "OCLTUNE_HOST=n%w"}};
    is_apart = true;
  }
  check_shared_search(run.tune());
  CHECK((run.disturbed_runs() > 0) == is_apart);
}

}  // namespace
}  // namespace ocltune::testing
