#include <doctest/doctest.h>

#include "models/known_costs.hpp"
#include "ocltune/models/failure_model.hpp"
#include "ocltune/space/error.hpp"

using namespace ocltune;
using namespace ocltune::testing;

namespace {

const std::vector<Variable> kernel = {{"X", {1, 2, 4, 8, 16, 32, 48, 64}},
                                      {"Y", {1, 2, 3, 4, 6, 8, 12, 16}},
                                      {"UNROLL", {0, 1, 2, 3, 4, 5, 6, 7}},
                                      {"PAD", {0, 1, 2, 3, 4, 5, 6, 7}},
                                      {"VARIANT", {"plain", "tiled", "vector"}}};

double kernel_ms(const Scope& at) {
  const double items = at.at("X").number() * at.at("Y").number();
  const double spill = items > 200 ? 2 : 1;
  return (1 + 8 / std::sqrt(items)) * spill * (at.at("VARIANT") == "tiled" ? 0.5 : 1) *
         (1 + 0.05 * at.at("UNROLL").number());
}

}  // namespace

TEST_CASE("a small set gives accurate times, honest intervals and an honest error") {
  const CostModel model(fit_cost_model(draw_rows(kernel, kernel_ms, 250, 0.03)));
  const Accuracy accuracy = accuracy_on(model, draw_rows(kernel, kernel_ms, 1000, 0.03, 2));
  CHECK_FALSE(model.fitted().is_boosted);
  CHECK(accuracy.error < 0.06);
  CHECK(accuracy.coverage > 0.83);
  CHECK(accuracy.coverage < 0.97);
  CHECK(std::abs(model.fitted().error.value() / accuracy.error - 1) < 0.3);
}

TEST_CASE("a large set is boosted") {
  const CostModel model(fit_cost_model(draw_rows(kernel, kernel_ms, 9000, 0.03)));
  const Accuracy accuracy = accuracy_on(model, draw_rows(kernel, kernel_ms, 1000, 0.03, 2));
  CHECK(model.fitted().is_boosted);
  CHECK(accuracy.error < 0.035);
  CHECK(accuracy.coverage > 0.83);
  CHECK(accuracy.coverage < 0.97);
}

TEST_CASE("a handful of rows gives wide intervals") {
  const Dataset tests = draw_rows(kernel, kernel_ms, 200, 0, 2);
  for (const std::size_t count : {1, 2, 5, 12}) {
    CAPTURE(count);
    const CostModel model(fit_cost_model(draw_rows(kernel, kernel_ms, count)));
    CHECK(model.fitted().error.has_value() == (count >= 5));
    CHECK(accuracy_on(model, tests).coverage > 0.7);
  }
}

TEST_CASE("constant times are predicted as they are") {
  const KnownCost constant = [](const Scope&) { return 2.5; };
  const CostModel model(fit_cost_model(draw_rows(kernel, constant, 60)));
  for (const Estimate& estimate : model.predict(inputs_of(draw_rows(kernel, constant, 5, 0, 2)))) {
    CHECK(estimate.low <= estimate.high);
    CHECK(estimate.low == doctest::Approx(2.5).epsilon(0.01));
    CHECK(estimate.high == doctest::Approx(2.5).epsilon(0.01));
  }
}

TEST_CASE("an objective may be zero or negative") {
  const KnownCost cost = [](const Scope& at) { return at.at("PAD").number() - 4; };
  const CostModel model(fit_cost_model(draw_rows(kernel, cost, 80)));
  const Dataset tests = draw_rows(kernel, cost, 20, 0, 2);
  const std::vector<Estimate> estimates = model.predict(inputs_of(tests));
  for (std::size_t i = 0; i < estimates.size(); ++i) {
    CHECK(std::abs(estimates[i].cost - tests.rows[i].value) < 0.2);
  }
}

TEST_CASE("failures have no time, and bounds count as slow") {
  Dataset data = draw_rows(kernel, kernel_ms, 120);
  for (Dataset::Row& row : data.rows) {
    if (row.point[4] == 2) row = {row.point, Status::too_slow, 500};
    if (row.point[3] == 7) row = {row.point, Status::crash, 0};
  }
  const std::vector<Estimate> estimates =
      CostModel(fit_cost_model(data)).predict({{3, 3, 0, 7, 0}, {3, 3, 0, 0, 2}});
  CHECK(estimates[0].cost == doctest::Approx(1 + 8 / std::sqrt(32)).epsilon(0.3));
  CHECK(estimates[1].cost > 300);
  const std::vector<double> chances =
      FailureModel(data).chances({{3, 3, 0, 7, 0}, {3, 3, 0, 0, 2}});
  CHECK(chances[0] > 0.5);
  CHECK(chances[1] < 0.2);

  for (Dataset::Row& row : data.rows) row.status = Status::compile_error;
  CHECK_THROWS_AS(fit_cost_model(data), Error);
}

TEST_CASE("repeats of a row do not hide the error") {
  Dataset data = draw_rows(kernel, kernel_ms, 40, 0.3);
  const double error = fit_cost_model(data).error.value();
  const std::vector<Dataset::Row> once = data.rows;
  data.rows.insert(data.rows.end(), once.begin(), once.end());
  CHECK(fit_cost_model(data).error.value() == doctest::Approx(error));
}

TEST_CASE("sizes extrapolate by their trend, with widening intervals") {
  std::vector<Variable> variables = {
      kernel[0], kernel[4], {"n", {100, 200, 400}, true}, {"m", {10, 20}, true}};
  const KnownCost cost = [](const Scope& at) {
    return 1e-5 * std::pow(at.at("n").number(), 2) * at.at("m").number() *
           (1 + 4 / at.at("X").number());
  };
  const CostModel model(fit_cost_model(draw_rows(variables, cost, 70, 0.02)));
  CHECK(model.fitted().trend.exponents[2] == doctest::Approx(2).epsilon(0.03));
  CHECK(model.fitted().trend.exponents[3] == doctest::Approx(1).epsilon(0.03));
  double last_width = 0;
  for (const double n : {400, 800, 3000}) {
    const Estimate estimate = model.predict({{2, 0, n, 20}}).front();
    CHECK(estimate.cost == doctest::Approx(4e-4 * n * n).epsilon(0.1));
    CHECK(estimate.high / estimate.low > 1.2 * last_width);
    last_width = estimate.high / estimate.low;
  }
}
