#include "ocltune/tuner/tuning/batch_plan.hpp"

#include <doctest/doctest.h>

namespace ocltune {
namespace {

class TwoWorkers {
 public:
  explicit TwoWorkers(int count) {
    for (int x = 0; x < count; ++x) waiting_.push_back({{"X", x}});
  }

  /// The values of X in the next batch, for the worker that has just finished one, if any.
  std::vector<std::int64_t> next(std::optional<int> finished = std::nullopt) {
    if (finished) plan_.finish({{"X", *finished}});
    const auto chosen = waiting_.begin() + static_cast<std::ptrdiff_t>(plan_.choose(waiting_, 2));
    std::vector<std::int64_t> values;
    for (const Config& config : plan_.share_from(*chosen))
      values.push_back(config.at("X").integer());
    waiting_.erase(chosen);
    return values;
  }

 private:
  BatchPlan plan_;
  std::vector<Config> waiting_;
};

TEST_CASE("a worker keeps to its own share, and then takes from the end of another's") {
  using Batch = std::vector<std::int64_t>;
  TwoWorkers workers(6);
  CHECK(workers.next() == Batch{0, 1, 2});
  CHECK(workers.next() == Batch{3, 4, 5});
  CHECK(workers.next(3) == Batch{4, 5});
  CHECK(workers.next(4) == Batch{5});
  CHECK(workers.next(5) == Batch{2});
  CHECK(workers.next(0) == Batch{1});
}

}  // namespace
}  // namespace ocltune
