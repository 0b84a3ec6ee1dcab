#include "ocltune/models/explanation.hpp"

#include <doctest/doctest.h>

#include "models/known_costs.hpp"

using namespace ocltune;
using namespace ocltune::testing;

namespace {

const std::vector<Variable> variables = {{"IDLE", {1, 2, 3, 4, 5, 6}},
                                         {"A", {0, 1}},
                                         {"B", {0, 1}},
                                         {"STAGED", {0, 1}},
                                         {"TILE", {64, 8, 16, 32}},
                                         {"KIND", {"x", "y", "z"}}};

Explanation explained(const KnownCost& cost, double noise) {
  return explain(CostModel(fit_cost_model(draw_rows(variables, cost, 400, noise))));
}

}  // namespace

TEST_CASE("shares match a function's known variances") {
  // The logarithm is 2 s + a b for signs s, a and b: variances of 4 and 1.
  const Explanation found = explained(
      [](const Scope& at) {
        const auto sign = [&](const char* name) { return 2 * at.at(name).number() - 1; };
        return std::exp((2 * sign("STAGED") + sign("A") * sign("B")) / 4);
      },
      0.01);
  const Importance& first = found.importances.front();
  CHECK(first.name == "STAGED");
  CHECK(std::abs(first.share - 0.8) < 0.06);
  CHECK(std::abs(first.own_share - 0.8) < 0.06);
  CHECK(first.effects[1].cost / first.effects[0].cost ==
        doctest::Approx(std::exp(1)).epsilon(0.03));
  for (const std::size_t rank : {1, 2}) {
    CHECK(std::abs(found.importances[rank].share - 0.2) < 0.04);
    CHECK(found.importances[rank].own_share < 0.02);
  }
  CHECK(found.importances[3].share < 0.005);
  REQUIRE(found.interactions.size() == 1);
  const std::string pair = found.interactions[0].first + found.interactions[0].second;
  CHECK((pair == "AB" || pair == "BA"));
  CHECK(std::abs(found.interactions[0].share - 0.2) < 0.06);
}

TEST_CASE("rules name the fast corner, and nothing that is noise") {
  const Explanation found = explained(
      [](const Scope& at) {
        return at.at("STAGED") == 0 ? 9.0 : at.at("TILE").number() >= 32 ? 1.3 : 4.0;
      },
      0.03);
  REQUIRE(found.rules.size() == 3);
  CHECK(found.rules[0].condition == "STAGED = 1 and TILE ≥ 32");
  CHECK(found.rules[0].costs.low == doctest::Approx(1.25).epsilon(0.02));
  CHECK(found.rules[0].costs.high == doctest::Approx(1.35).epsilon(0.02));
  CHECK(found.rules[1].condition == "STAGED = 1 and TILE ≤ 16");
  CHECK(found.rules[2].condition == "STAGED = 0");
}

TEST_CASE("a constant time has nothing to explain") {
  const Explanation found = explained([](const Scope&) { return 3.0; }, 0);
  CHECK(found.importances.front().share < 1e-3);
  CHECK(found.interactions.empty());
  REQUIRE(found.rules.size() == 1);
  CHECK(found.rules[0].condition.empty());
}

TEST_CASE("failures are traced to the values that go with them") {
  Dataset data = draw_rows(
      variables, [](const Scope&) { return 1.0; }, 400);
  CHECK(explain_failures(data).empty());
  for (Dataset::Row& row : data.rows) {
    if (row.point[4] == 0 && row.point[3] == 1) row.status = Status::launch_error;
    if (row.point[5] == 2) row.status = Status::compile_error;
  }
  const std::vector<FailureRule> rules = explain_failures(data);
  REQUIRE(rules.size() == 2);
  for (const FailureRule& rule : rules) {
    CHECK(rule.failed == rule.rows);
    CHECK(rule.condition == (rule.commonest == Status::compile_error
                                 ? "KIND = z"
                                 : "KIND ≠ z and TILE = 64 and STAGED = 1"));
  }
}
