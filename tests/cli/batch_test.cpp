#include <doctest/doctest.h>

#include <filesystem>
#include <map>
#include <string>

#include "support/run_ocltune.hpp"

namespace ocltune::testing {
namespace {

using nlohmann::json;

/// Tunes X from 0 to 15 with an empty cache, in which PoCL leaves a folder for each kernel.
class SixteenPrograms : public Workspace {
 public:
  /// `body` may change `value`, which is right as it is. `IS_MERGED` tells how it was built.
  explicit SixteenPrograms(const std::string& body, std::vector<std::string> options = {}) {
    write("k.cl",
          "#ifdef ocltune_part\n#define IS_MERGED 1\n#else\n#define IS_MERGED 0\n#endif\n"
          "typedef int number;\n"
          "kernel void k(global int* out, number value) {\n" +
              body + "\n  out[get_global_id(0)] = value + X;\n}\n");
    write("problem.json", R"json({
      "name": "k", "source": "k.cl", "parameters": {"X": "range(16)"}, "default": {"X": 0},
      "buffers": {"out": {"type": "int", "count": 8, "output": true}},
      "launches": [{"kernel": "k", "args": ["out", {"int": "99 - X"}], "global": [8], "local": [8]}]
    })json");
    options.insert(options.begin(), {"tune", "problem.json", "--strategy=exhaustive", "--workers=1",
                                     "--no-sanitize"});
    tuned = result(options, {"POCL_CACHE_DIR=" + path("cache")});
    for (const json& trial : tuned["trials"]) {
      if (trial["status"] != "ok" && trial["status"] != "too_slow") {
        failures[trial["config"]["X"]] = trial;
      }
    }
  }

  std::size_t merged_kernels() const {
    std::size_t count = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(path("cache"))) {
      count += entry.is_directory() && entry.path().filename().string().ends_with("_k") ? 1 : 0;
    }
    return count;
  }

  json tuned;
  std::map<int, json> failures;
};

TEST_CASE("a failure counts only if the configuration repeats it when it is built alone") {
  const SixteenPrograms run(R"(
#if X == 8
  no_such_function();
#endif
  if (X == 2 || (X == 3 && IS_MERGED)) value = 0;
  if (X == 15 && IS_MERGED) out[-1] = 0;)");
  CHECK(run.merged_kernels() >= 6);
  CHECK(run.tuned["trials"].size() == 16);
  REQUIRE(run.failures.size() == 2);
  CHECK(run.failures.at(2)["status"] == "wrong_result");
  CHECK(run.failures.at(8)["status"] == "compile_error");
  CHECK(run.failures.at(8)["detail"].get<std::string>().find("k.cl:10") != std::string::npos);
}

TEST_CASE("one that is right only beside others does not win, however fast it is") {
  const SixteenPrograms run(R"(
  if (X == 5 && !IS_MERGED) value = 0;)",
                            {"--objective=1 + 10 * abs(X - 5.1)"});
  CHECK(run.merged_kernels() >= 6);
  CHECK(run.tuned["best"]["config"]["X"] == 6);
  REQUIRE(run.failures.size() == 1);
  CHECK(run.failures.at(5)["status"] == "wrong_result");
}

}  // namespace
}  // namespace ocltune::testing
