#include "kernel_problem.hpp"
#include "ocltune/base/child.hpp"

using namespace ocltune;
using namespace ocltune::testing;

namespace {

std::string output_of(const std::string& program, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), build_path("examples/deploy_c/" + program));
  const ProgramResult result = run_program(arguments, "");
  REQUIRE_MESSAGE(result.wait_status == 0, result.errors);
  return result.output;
}

/// `sizes` are those that the program derives from 130.
void check_deployed(const std::string& name, const std::string& sizes) {
  const Workspace folder;
  const std::string stem = example(name + "/" + name);
  folder.result({"tune", stem + ".json", "--size", sizes, "--budget=2", "--strategy=exhaustive"});
  check_says(folder.ocltune({"export", "-o", "bests.json"}), 0, {});
  const std::string output =
      output_of("any_example", {folder.path("bests.json"), name, stem + ".cl", "130", "67", "256"});
  CHECK(output.starts_with("exact"));
  CHECK(output.ends_with("Right at 256.\n"));
}

}  // namespace

TEST_CASE("bfs is right from C at three sizes") { check_deployed("bfs", "n=130,degree=4"); }
TEST_CASE("convolution is right from C at three sizes") {
  check_deployed("convolution", "width=130,height=66");
}
TEST_CASE("faults is right from C at three sizes") { check_deployed("faults", "n=130"); }
TEST_CASE("matmul is right from C at three sizes") { check_deployed("matmul", "m=66,n=130,k=44"); }
TEST_CASE("reduce is right from C at three sizes") { check_deployed("reduce", "n=130"); }
TEST_CASE("sort is right from C at three sizes") { check_deployed("sort", "n=130"); }
TEST_CASE("transpose is right from C at three sizes") {
  check_deployed("transpose", "rows=130,cols=66");
}

TEST_CASE("the example's own bests serve a call and launches by hand") {
  for (const char* program : {"deploy", "by_hand"}) {
    CHECK(output_of(program, {"33", "70"}).ends_with("The result is right.\n"));
  }
}
