#include "ocltune/tuner/tuning/sanitizer.hpp"

#include <doctest/doctest.h>

#include "ocltune/kernels/built_in.hpp"
#include "ocltune/search/strategy.hpp"
#include "support/paths.hpp"

namespace ocltune::testing {
namespace {

void check_some_pass(const Problem& problem) {
  WorkerPool pool(problem, {.device = "cpu", .workers = 1});
  const Space space = open_space(problem, pool.device());
  const Config untuned =
      default_config(problem.plan, space, constants_of(problem.plan.sizes, pool.device()));
  Sanitizer sanitizer(problem, pool, {});
  for (const Point& point : make_strategy("random", space, {})->ask(2)) {
    const Config config = space.config(point);
    const Reply reply = sanitizer.check(config, untuned);
    INFO(problem.origin, " ", to_text(config));
    CHECK(reply.trial.detail == "");
    CHECK(reply.not_sanitized == "");
    CHECK(reply.shared_findings.empty());
  }
}

TEST_CASE("Oclgrind really runs the examples' configurations, and finds nothing") {
  for (const std::string name : {"bfs", "convolution", "matmul", "reduce", "sort", "transpose"}) {
    check_some_pass(open_problem(source_path("examples/" + name + "/" + name + ".json")));
  }
}

}  // namespace
}  // namespace ocltune::testing
