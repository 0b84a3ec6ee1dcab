#include "kernel_problem.hpp"

using namespace ocltune::testing;

namespace {

/// The default, one other configuration, and one that takes the source's other paths.
void check_example(const std::string& name, const std::string& sizes, const std::string& other) {
  const Workspace folder;
  const std::string file = example(name + "/" + name + ".json");
  const nlohmann::json result = folder.result({"tune", file, "--size", sizes, "--budget=2"});
  REQUIRE(result["trials"].size() == 2);
  for (const nlohmann::json& trial : result["trials"]) {
    INFO(trial.dump());
    CHECK((trial["status"] == "ok" || trial["status"] == "too_slow"));
  }
  CHECK(result["default_is_reference"] == false);
  CHECK_FALSE(result["best"]["checked_sizes"].empty());
  CHECK(folder.result({"run", file, "--size", sizes, "--config", other})["status"] == "ok");
}

}  // namespace

TEST_CASE("the reduction example tunes") {
  check_example("reduce", "n=3001", "VECTOR=16,WALK=runs");
}
TEST_CASE("the sort example tunes") { check_example("sort", "n=3001", "RUN=1,ITEMS=256"); }
TEST_CASE("the search example tunes") { check_example("bfs", "n=1001,degree=6", "PULL_FROM=2"); }
TEST_CASE("the convolution example tunes") {
  check_example("convolution", "width=101,height=37", "VECTOR=8,UNROLL=7");
}
TEST_CASE("the matrix product example tunes") {
  check_example("matmul", "m=67,n=131,k=45", "GROUP_X=2,GROUP_Y=4,ROWS=4,VECTOR=8");
}
