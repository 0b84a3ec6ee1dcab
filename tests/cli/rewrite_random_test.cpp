// Random kernels, rewritten, must give the original's results bit for bit.
// OCLTUNE_TEST_SEEDS=FIRST-LAST tries other seeds.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

#include "kernel_problem.hpp"
#include "ocltune/base/child.hpp"
#include "random_kernels.hpp"

using namespace ocltune::testing;
using nlohmann::json;

namespace {

constexpr int kernels_in_each = 4;

class RandomProblem : public Workspace {
 public:
  explicit RandomProblem(unsigned seed) : random_(seed) {
    json problem = R"({"source": "k.cl", "buffers": {
      "in": {"type": "uint", "count": 2052, "fill": [0, 100000]},
      "reals": {"type": "float", "count": 2048, "fill": "random"}}})"_json;
    for (int index = 0; index < kernels_in_each; ++index) {
      const std::string name = "k" + std::to_string(index);
      source += random_.kernel(name, index == 0);
      problem["buffers"][name] =
          R"({"type": "uint", "count": 3840, "fill": "random", "output": true})"_json;
      problem["launches"].push_back({{"kernel", name},
                                     {"args", {"in", "reals", name, {{"int", 70}}, {{"int", 11}}}},
                                     {"global", {80, 12}},
                                     {"local", {16, 4}}});
    }
    write("k.cl", source);
    write("p.json", problem.dump());
    const json rewritten = result({"rewrite", "p.json", "-o", "new"});
    for (const json& kernel : rewritten["kernels"]) CHECK(kernel["notes"] == json::array());
    parameters_ =
        json::parse(ocltune::read_text(path("new/p.json"), ocltune::mebibyte))["parameters"];
  }

  /// The arguments that run a random variant of each kernel.
  std::vector<std::string> run_variant() {
    // The vector's width and the factors, such that they divide the work-group.
    constexpr std::array<std::array<int, 3>, 7> shapes = {
        {{16, 1, 1}, {16, 1, 2}, {8, 2, 1}, {8, 1, 2}, {4, 1, 4}, {1, 4, 1}, {1, 2, 2}}};
    std::vector<std::string> arguments = {"run", "new/p.json", "--config", "REWRITE=1"};
    for (int index = 0; index < kernels_in_each; ++index) {
      const auto set = [&](const std::string& name, std::size_t value) {
        const std::string own = name + "_k" + std::to_string(index);
        if (parameters_.contains(own)) arguments.push_back(own + "=" + std::to_string(value));
      };
      const auto [width, along_x, along_y] = shapes[random_.below(shapes.size())];
      set("VECTOR", width);
      set("MERGE_X", along_x);
      set("MERGE_Y", along_y);
      set("SWAP", width * along_x <= 4 ? random_.below(2) : 0);
      set("STRIDED", random_.below(2));
      set("UNROLL", along_x * along_y > 2 ? 1 : 1 + random_.below(2));
      set("VECTOR_MATH", 0);
      set("LOCAL_X", width == 1 ? 8 : 2);
      set("LOCAL_SIZE", 16);
    }
    return arguments;
  }

  std::string source = RandomKernels::helpers;

 private:
  RandomKernels random_;
  json parameters_;
};

std::pair<unsigned, unsigned> seeds(unsigned first, unsigned last) {
  if (const char* given = std::getenv("OCLTUNE_TEST_SEEDS"))
    std::sscanf(given, "%u-%u", &first, &last);
  return {first, last};
}

}  // namespace

TEST_CASE("variants of random kernels give the original's results") {
  const auto [first, last] = seeds(1, 2);
  for (unsigned seed = first; seed <= last; ++seed) {
    RandomProblem problem(seed);
    const std::vector<std::string> arguments = problem.run_variant();
    INFO("seed ", seed, ": ", json(arguments).dump(), problem.source);
    check_says(problem.ocltune(arguments), 0, {"ok"});
  }
}

TEST_CASE("under Oclgrind, they do so with no race and no stray access") {
  const auto [first, last] = seeds(3, 3);
  for (unsigned seed = first; seed <= last; ++seed) {
    RandomProblem problem(seed);
    std::vector<std::string> command = problem.command(problem.run_variant());
    INFO("seed ", seed, ": ", json(command).dump(), problem.source);
    const std::string log = problem.write("oclgrind.log", "");
    // Oclgrind misreads some of what its optimiser makes of loops.
    command.insert(command.begin(), {"oclgrind", "--data-races", "--log", log, "--build-options",
                                     "-cl-opt-disable"});
    const ocltune::ProgramResult result = ocltune::run_program(command, problem.path());
    INFO(result.output, result.errors);
    CHECK(result.wait_status == 0);
    CHECK(ocltune::read_bytes(log, 64 * ocltune::mebibyte).substr(0, 2000) == "");
  }
}
