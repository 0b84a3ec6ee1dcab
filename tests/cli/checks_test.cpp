#include <doctest/doctest.h>

#include "cli/affine_problem.hpp"
#include "cli/checks_problem.hpp"

namespace ocltune::testing {
namespace {

TEST_CASE("a sum of millions passes in any order, whether it cancels or not") {
  ChecksProblem sum("sum", R"({"sizes": {"n": 2000000}, "buffers": {"y": {"count": 1}}})");
  sum.check_verdicts({1}, {});
  sum.json["buffers"]["x"]["fill"] = {-1, 1};
  sum.check_verdicts({1}, {3});
  // These terms cancel exactly, so the sum has no magnitude of its own.
  sum.json["sizes"]["n"] = 200000;
  sum.json["buffers"]["x"]["fill"] = {{"formula", "(i % 1000 - 499.5) / 7 + (i == 0) / 1000"}};
  sum.check_verdicts({1, 2}, {3});
}

TEST_CASE("an exact sum passes where the reference rounds its small terms away") {
  ChecksProblem("squares", R"({"sizes": {"n": 1500000}, "buffers": {"y": {"count": 1}}})")
      .check_verdicts({1}, {2});
}

TEST_CASE("a fixed table does not excuse outputs that ignore the random inputs") {
  const ChecksProblem problem("saturate_by_table", R"({
      "buffers": {"by": {"type": "int", "count": 1, "fill": 10}},
      "launches": {"args": ["x", "y", {"int": "n"}, "by"]}})");
  check_says(problem.run(1), 2, {"'y' one constant (1)"});
}

TEST_CASE("a field that is only rounding error may differ, but by no more than that") {
  ChecksProblem("residual").check_verdicts({1}, {2});
}

TEST_CASE("steps in place may round differently, but none may be missing") {
  ChecksProblem("steps", R"({"buffers": {"y": {"fill": [320, 340]}, "x": {"fill": [1, 3]}}})")
      .check_verdicts({1}, {2});
}

TEST_CASE("a problem that proves nothing is refused, unless an expect says so") {
  ChecksProblem constant("saturate");
  check_says(constant.run(1), 2, {"'y' one constant (1)", "proves nothing", "expect"});
  constant.check_verdicts({0}, {});
  constant.json["buffers"]["y"]["expect"] = {{"formula", 1}};
  constant.check_verdicts({1}, {});

  ChecksProblem loose("steps", R"({"buffers": {"y": {"fill": "random", "tolerance": 0.5}}})");
  check_says(loose.run(1), 2, {"'y' would pass untouched", "'tolerance'"});

  ChecksProblem flag("flag", R"({"buffers": {"y": {"count": 1, "fill": 0}}})");
  flag.check_verdicts({1}, {2});
  flag.json["buffers"]["x"]["fill"] = {0, 0.25};
  check_says(flag.run(1), 2, {"'y' would pass untouched"});
}

TEST_CASE("poison of each sign is tried, in outputs and in local memory") {
  for (const char* kernel : {"least", "least_in_local"}) {
    ChecksProblem(kernel, R"({"buffers": {"y": {"count": 1}}})").check_verdicts({2}, {1});
  }
}

TEST_CASE("a default that differs from itself is named as the cause") {
  const ChecksProblem problem("least",
                              R"({"default": {"VARIANT": 1}, "buffers": {"y": {"count": 1}}})");
  check_says(problem.call({"tune", "--workers=1"}), 2,
             {"(VARIANT=1) is not deterministic", "\"unordered\"", "'verify'"});
}

TEST_CASE("records are compared in any order") {
  ChecksProblem problem("pairs",
                        R"({"buffers": {"y": {"count": "n + 5", "compare": "unordered"}}})");
  problem.check_verdicts({2}, {3});
  problem.json["buffers"]["y"]["compare"] = {{"as", "unordered"}, {"record", 2}, {"count", "n"}};
  problem.check_verdicts({1}, {2});
}

TEST_CASE("partial sums are compared by their total, however many there are") {
  ChecksProblem("shares", R"({"sizes": {"n": 256}, "default": {"VARIANT": 2},
                              "buffers": {"y": {"count": 8, "compare": "sum"}}})")
      .check_verdicts({1, 7}, {3});
}

TEST_CASE("a region is left out, by a range or by a condition") {
  ChecksProblem problem("pairs");
  const auto leave_out = [&](const char* region) {
    problem.json["buffers"]["y"]["compare"] = {{"except", nlohmann::json::parse(region)}};
  };
  for (const char* region : {"[9, 10]", R"([[0, 2], ["n // 1024", 10]])", R"("i % 64 == 9")"}) {
    leave_out(region);
    problem.check_verdicts({3}, {});
  }
  leave_out("[0, 9]");
  problem.check_verdicts({}, {3});
  leave_out(R"("i < VARIANT")");
  check_says(problem.run(0), 2, {"buffers.y.compare.except", "VARIANT"});
  problem.json["buffers"]["y"]["compare"] = {{"as", "unorderd"}};
  check_says(problem.run(0), 2, {"unordered"});
}

TEST_CASE("a verify command takes the place of the comparison, and must be able to fail") {
  ChecksProblem problem("pairs", R"({"buffers": {"y": {"fill": 0}}})");
  problem.write("verify.py", R"(
import sys, numpy as np
x, y, before = (np.load(f"{sys.argv[2]}/{name}.npy") for name in ("x", "y", "y.before"))
assert not before.any()
assert (np.sort(x) == np.sort(y)).all(), "variant " + sys.argv[1] + " changes the values"
)");
  problem.json["verify"] = {{"command", {debian_python, "verify.py", "{VARIANT}"}}};
  problem.check_verdicts({2}, {});
  check_says(problem.run(3), 1, {"wrong_result", "variant 3 changes the values"});
  problem.json["verify"] = {{"command", {"true"}}};
  check_says(problem.run(3), 2, {"verify", "proves nothing"});
}

TEST_CASE("each run gets new program-scope variables") {
  const Workspace space;
  const std::string problem = write_affine(space, "if (i == 0) value += runs++;",
                                           {{"options", "-cl-std=CL2.0"}, {"sizes", {{"n", 64}}}});
  space.write("affine.cl", "global int runs;" + read_text(space.path("affine.cl"), mebibyte));
  check_says(space.ocltune({"run", problem}), 0, {"ok"});
}

}  // namespace
}  // namespace ocltune::testing
