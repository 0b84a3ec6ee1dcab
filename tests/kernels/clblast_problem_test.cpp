#include <doctest/doctest.h>

#include <algorithm>

#include "ocltune/kernels/built_in.hpp"
#include "ocltune/kernels/clblast/routine.hpp"

using namespace ocltune;
using namespace ocltune::blas;

TEST_CASE(
    "the other forms of a call are checked even where the usual check size is the tuned one") {
  const Scope usual = gemv_routine().check_sizes.front();
  const std::vector<Scope> checks = open_problem("clblast-gemv", usual).check_sizes;
  REQUIRE(checks.size() == 1);
  CHECK(size_in(checks.front(), "m") > size_in(usual, "m"));
  CHECK(size_in(checks.front(), "m") % size_in(usual, "m") == 0);
}

TEST_CASE("without sizes, the usual shapes are swept, and the problem's own counts most") {
  for (const char* name : {"clblast-gemm", "clblast-gemv"}) {
    const Problem problem = open_problem(name, {{"precision", 64}});
    const Shape heaviest = std::ranges::max(problem.shapes, {}, &Shape::weight);
    CHECK(heaviest.sizes == find_routine(name)->sizes);
    CHECK(open_problem(name, {{"m", 100}}).shapes.empty());
  }
}
