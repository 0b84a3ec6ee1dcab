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

TEST_CASE("a maximum of half of the data loses, though each input hides that half of the time") {
  Copy problem(1);
  problem.json["sizes"]["n"] = 200000;
  problem.json["buffers"]["y"]["count"] = 1;
  for (const char* key : {"launches", "reference"}) problem.json[key]["kernel"] = "largest";
  check_says(problem.call({"tune", "--workers=1"}), 1, {"wrong_result", "at n="});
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
