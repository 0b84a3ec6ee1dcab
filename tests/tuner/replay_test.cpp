#include "ocltune/tuner/replay/replay.hpp"

#include <doctest/doctest.h>

#include "ocltune/base/files.hpp"
#include "ocltune/space/error.hpp"

using namespace ocltune;
using Rows = std::vector<std::size_t>;

namespace {

Recording recording_of(std::string_view csv) {
  return read_recording(TemporaryFolder().write("recording.csv", csv));
}

Recording four_rows() {
  return recording_of(
      "tile,status,time_ms,cost_ms\n1,crash,,4000\n2,ok,8,1000\n4,ok,2,1000\n8,ok,4,1000\n");
}

}  // namespace

TEST_CASE("a trial holds a slot for its recorded cost") {
  const auto run = [](std::size_t slots, Budget budget) {
    return replay(four_rows(), {.strategy = "exhaustive", .budget = budget, .slots = slots}).at(0);
  };
  CHECK(run(1, {}).rows == Rows{0, 1, 2, 3});
  CHECK(run(1, {}).simulated_ms == 7000);
  CHECK(run(2, {}).simulated_ms == 4000);
  CHECK(run(1, {.trials = 1}).rows == Rows{0});
  CHECK(run(1, {.seconds = 4.5}).rows == Rows{0, 1});
  CHECK(run(2, {.seconds = 1.5}).rows == Rows{0, 1, 2});
}

TEST_CASE("with patience, a search ends when its trials stop gaining 1 %") {
  const auto trials_until_stop = [](int last_gain) {
    std::string csv = "tile,time_ms\n";
    for (int tile = 0; tile < 200; ++tile) {
      // Each later trial is a little faster, but by less than 1 % in all.
      const double time_ms = (tile < last_gain ? 200 : 100) - 0.004 * tile;
      csv += std::to_string(tile) + "," + std::to_string(time_ms) + "\n";
    }
    return replay(recording_of(csv), {.strategy = "exhaustive", .budget = {.patience = 30}})
        .at(0)
        .rows.size();
  };
  CHECK(trials_until_stop(25) == 26 + 30);
  CHECK(trials_until_stop(3) == fewest_automatic_trials);
  CHECK(trials_until_stop(45) == fewest_automatic_trials);
}

TEST_CASE("a time budget needs costs") {
  CHECK_THROWS_WITH_AS(replay(recording_of("tile,time_ms\n1,2\n"), {.budget = {.seconds = 1}}),
                       doctest::Contains("cost_ms"), Error);
}

TEST_CASE("the score is the optimum over the best so far, and failures count as trials") {
  const Recording recording = four_rows();
  const std::vector<ReplayRun> runs = {{{0, 1, 2}}, {{3, 0, 1}}};
  CHECK(mean_score(recording, runs, 1) == 0.25);
  CHECK(mean_score(recording, runs, 2) == 0.375);
  CHECK(mean_score(recording, runs, 99) == 0.75);
}

TEST_CASE("each repeat takes the next seed") {
  const Recording recording = four_rows();
  const auto runs = replay(recording, {.strategy = "random", .repeats = 3, .seed = 5});
  REQUIRE(runs.size() == 3);
  CHECK(runs[2].rows == replay(recording, {.strategy = "random", .seed = 7}).at(0).rows);
}

TEST_CASE("a prior is matched by names and values") {
  const Space space = recording_of("tile,kind,added,time_ms\n2,a,5,1\n16,b,5,1\n").space;
  const Prior prior =
      as_prior(recording_of("gone,kind,tile,time_ms\n1,b,2,3\n1,c,2,4\n2,a,12,5\n"), space);
  REQUIRE(prior.size() == 2);
  CHECK(to_text(space.config(prior[0].point)) == "added=5 kind=b tile=2");
  CHECK(to_text(space.config(prior[1].point)) == "added=5 kind=a tile=16");
  CHECK(prior[1].value == 5);
  CHECK_THROWS_AS(as_prior(recording_of("other,time_ms\n1,1\n"), space), Error);
}
