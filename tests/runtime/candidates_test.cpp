#include "ocltune/runtime/online/candidates.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "sample_bests.hpp"

using namespace ocltune;
using namespace ocltune::testing;

namespace {

const Candidates::Filter any = [](const Config&) { return true; };
const Candidates::Filter none = [](const Config&) { return false; };

BestEntry with_all_rivals() {
  BestEntry tuned = entry(gpu("Tuned"), config(64));
  for (const int group : {1, 8, 64, 512}) {
    for (const int items : {1, 2, 4, 40}) tuned.rivals[to_text(config(group, items))] = 1.2;
  }
  return tuned;
}

}  // namespace

TEST_CASE("twelve different candidates are tried, starting with the look-up's") {
  const BestEntry tuned = with_all_rivals();
  const Candidates candidates(sample_plan(), gpu("New", 8), {&tuned, 1}, config(8, 2), any);
  std::vector<OnlineTrial> trials;
  std::set<Config> tried;
  while (const std::optional<Config> next = candidates.next(trials, none)) {
    trials.push_back({*next, 1.5});
    tried.insert(*next);
  }
  CHECK(trials.front().config == config(8, 2));
  CHECK(trials.size() == 12);
  CHECK(tried.size() == 12);
}

TEST_CASE("a candidate that differs comes before a near copy of one that was slow") {
  BestEntry tuned = entry(gpu("Tuned"), config(512, 1));
  tuned.rivals = {{to_text(config(512, 2)), 1.01}, {to_text(config(8, 4)), 1.05}};
  const Candidates candidates(sample_plan(), gpu("New", 8), {&tuned, 1}, tuned.config, any);
  CHECK(candidates.next(std::vector<OnlineTrial>{{tuned.config, 0.5}}, none) == config(8, 4));
}

TEST_CASE("candidates stay within the device's limits and the evidence") {
  BestEntry tuned = with_all_rivals();
  DeviceInfo small = gpu("New", 8);
  small.properties["device.local_mem_size"] = 16 << 10;
  const auto count = [&](std::int64_t n, const Config& config) {
    const Candidates candidates(sample_plan(n), small, {&tuned, 1}, tuned.default_config, any);
    return std::ranges::count(candidates.configs(), config);
  };
  CHECK(count(1024, config(8, 4)) == 1);
  CHECK(count(1024, config(8, 40)) == 0);
  CHECK(count(1000, config(1, 4)) == 1);
  CHECK(count(1000, config(64, 4)) == 0);

  tuned.checked_sizes = {{{"n", 64}}};
  CHECK(count(1000, config(1, 4)) == 0);
  tuned.failures = std::make_shared<const std::vector<KnownFailure>>(
      std::vector<KnownFailure>{{tuned.device, config(8, 4), {{"n", 1024}}, "wrong_result"}});
  CHECK(count(1024, config(8, 4)) == 0);
}

TEST_CASE("the tuning ends once three candidates have ended the process") {
  const BestEntry tuned = with_all_rivals();
  const Candidates candidates(sample_plan(), gpu("New", 8), {&tuned, 1}, tuned.config, any);
  std::set<Config> dead;
  while (const auto next =
             candidates.next({}, [&](const Config& one) { return dead.contains(one); })) {
    REQUIRE(dead.insert(*next).second);
  }
  CHECK(dead.size() == 3);
}
