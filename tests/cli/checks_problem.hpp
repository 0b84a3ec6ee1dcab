#pragma once

#include "cli/kernel_problem.hpp"

namespace ocltune::testing {

/// A problem for one of the kernels in tests/cli/kernels/checks.cl, with `patch` merged into it.
class ChecksProblem : public KernelProblem {
 public:
  explicit ChecksProblem(const std::string& kernel, const char* patch = "{}")
      : KernelProblem(R"({
      "sizes": {"n": 8192},
      "parameters": {"VARIANT": [0, 1, 2, 3]},
      "default": {"VARIANT": 0},
      "buffers": {"x": {"type": "float", "count": "n", "fill": "random"},
                  "y": {"type": "float", "count": "n", "output": true}},
      "launches": {"args": ["x", "y", {"int": "n"}, {"int": "VARIANT"}], "global": 1, "local": 1}
    })") {
    json["source"] = source_path("tests/cli/kernels/checks.cl");
    json["launches"]["kernel"] = kernel;
    json.merge_patch(nlohmann::json::parse(patch));
  }

  Outcome run(int variant) const {
    return call({"run", "--config", "VARIANT=" + std::to_string(variant)});
  }

  void check_verdicts(const std::vector<int>& right, const std::vector<int>& wrong) const {
    for (const int variant : right) check_says(run(variant), 0, {"ok"});
    for (const int variant : wrong) check_says(run(variant), 1, {"wrong_result"});
  }
};

}  // namespace ocltune::testing
