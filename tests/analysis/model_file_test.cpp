#include "ocltune/analysis/learning/model_file.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "models/known_costs.hpp"
#include "ocltune/base/files.hpp"

namespace ocltune::testing {
namespace {

/// Each stage waits for the slowest of three units.
double pipeline_ms(const Scope& at) {
  const auto unit = [&](int index) { return at.at("U" + std::to_string(index % 12)).number(); };
  double total = 0;
  for (int stage = 0; stage < 12; stage += 3) {
    total += std::max({8 / unit(stage), unit(stage + 4) / unit(stage + 1), 6 / unit(stage + 2)});
  }
  return total;
}

TEST_CASE("many rows of many variables teach a network, which is saved with the model") {
  std::vector<Variable> units;
  for (int index = 0; index < 12; ++index) {
    units.push_back({"U" + std::to_string(index), {1, 2, 3, 4, 6, 8}});
  }
  const CostModel model(fit_cost_model(draw_rows(units, pipeline_ms, 10'000)));
  REQUIRE_FALSE(model.fitted().network.empty());
  const Dataset tests = draw_rows(units, pipeline_ms, 1500, 0, 2);
  const Accuracy accuracy = accuracy_on(model, tests);
  CHECK(accuracy.error < 0.025);
  CHECK(accuracy.coverage > 0.83);

  const TemporaryFolder folder;
  write_model(folder.path("m"), {}, model.fitted());
  CHECK(read_model(folder.path("m")).model.predict_logs(inputs_of(tests)) ==
        model.predict_logs(inputs_of(tests)));
}

}  // namespace
}  // namespace ocltune::testing
