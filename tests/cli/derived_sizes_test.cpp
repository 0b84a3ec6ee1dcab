#include <doctest/doctest.h>

#include <algorithm>

#include "cli/checks_problem.hpp"

namespace ocltune::testing {
namespace {

/// One variant of `copy`, with variant 0 as its reference.
class Copy : public ChecksProblem {
 public:
  explicit Copy(int variant) : ChecksProblem("copy", R"({"default": null})") {
    json["parameters"]["VARIANT"] = {variant};
    json["reference"] = json["launches"];
    json["reference"]["args"][3] = {{"int", 0}};
  }
};

std::vector<int> values_of(const nlohmann::json& result, const char* key) {
  std::vector<int> values;
  for (const auto& sizes : result["best"][key]) values.push_back(sizes["n"]);
  return values;
}

TEST_CASE("a sound kernel passes at a small, an odd and a four times larger size") {
  const auto result = Copy(0).tune_all();
  const std::vector<int> passed = values_of(result, "checked_sizes");
  REQUIRE(passed.size() == 3);
  CHECK(passed[0] <= 1024);
  CHECK(8192 % passed[0] == 0);
  CHECK(passed[1] % 2 == 1);
  CHECK(passed[2] >= 4 * 8192);
  CHECK(values_of(result, "failed_sizes").empty());
}

TEST_CASE("a kernel for whole blocks wins, with evidence for their multiples only") {
  const auto result = Copy(1).tune_all();
  CHECK(values_of(result, "checked_sizes") == std::vector{512, 1536, 32768});
  CHECK_FALSE(values_of(result, "failed_sizes").empty());
}

TEST_CASE("a kernel for powers of two wins, with no evidence that would extend between them") {
  CHECK(values_of(Copy(2).tune_all(), "checked_sizes").empty());
}

TEST_CASE("a kernel that is wrong only at a larger size wins, and that is recorded") {
  CHECK(values_of(Copy(4).tune_all(), "failed_sizes") == std::vector{4 * 8192 + 1});
}

TEST_CASE("a kernel that is wrong at a smaller size of the same divisibility loses") {
  for (const int variant : {3, 5}) {
    check_says(Copy(variant).call({"tune", "--workers=1"}), 1, {"wrong_result", "at n="});
  }
}

Outcome tune_reduction(const char* kernel, int variant, int n) {
  Copy problem(variant);
  problem.json["sizes"]["n"] = n;
  problem.json["buffers"]["y"]["count"] = 1;
  for (const char* key : {"launches", "reference"}) problem.json[key]["kernel"] = kernel;
  return problem.call({"tune", "--workers=1"});
}

TEST_CASE("a maximum of half of the data loses, though each input hides that half of the time") {
  check_says(tune_reduction("largest", 1, 200000), 1, {"wrong_result", "at n="});
}

TEST_CASE("a sum of whole blocks wins only where the tuned size leaves no part of a block over") {
  check_says(tune_reduction("sum_of_blocks", 63, 1000003), 1, {"wrong_result", "at n="});
  check_says(tune_reduction("sum_of_blocks", 63, 1000000), 0, {"Best"});
}

TEST_CASE(
    "a kernel for whole blocks of a product is not offered where each size passed only alone") {
  Copy problem(1);
  problem.json["sizes"] = {{"rows", 512}, {"cols", 512}};
  for (const char* name : {"x", "y"}) problem.json["buffers"][name]["count"] = "rows * cols";
  for (const char* key : {"launches", "reference"}) {
    problem.json[key]["args"][2] = {{"int", "rows * cols"}};
  }
  problem.tune_all();
  check_says(problem.call({"best", "--size=cols=301"}), 0, {"other_size"});
  CHECK_FALSE(problem.call({"best", "--size=cols=301,rows=301"}).says("other_size"));
}

TEST_CASE("a size at which the buffers are too small for the reference is skipped") {
  Copy problem(0);
  SUBCASE("it would write beyond an output") {
    problem.json["buffers"]["y"]["count"] = "min(n, 8192)";
  }
  SUBCASE("it would read beyond an input") {
    problem.json["buffers"]["x"]["count"] = "min(n, 8192)";
  }
  const auto result = problem.tune_all();
  CHECK(std::ranges::max(values_of(result, "checked_sizes")) < 8192);
  CHECK(values_of(result, "failed_sizes").empty());
}

}  // namespace
}  // namespace ocltune::testing
