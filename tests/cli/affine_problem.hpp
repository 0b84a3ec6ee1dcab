#pragma once

#include <map>
#include <string>

#include "support/run_ocltune.hpp"

namespace ocltune::testing {

/// Writes affine.json and affine.cl: out = 2 * in + 1, with `fault` placed before the store.
/// `changes` is merged into the problem. Returns the problem's path.
inline std::string write_affine(const Workspace& space, const std::string& fault,
                                const nlohmann::json& changes) {
  space.write("affine.cl", R"(
    kernel void affine(global float* in, global float* out, int n) {
      const int i = get_global_id(0);
      if (i >= n) return;
      float value = 2 * in[i] + 1;
      )" + fault + R"(
      out[i] = value;
    })");
  nlohmann::json problem = nlohmann::json::parse(R"x({
    "source": "affine.cl",
    "sizes": {"n": 4096},
    "parameters": {"MODE": [0, 1], "GROUP": [64]},
    "default": {"MODE": 0},
    "buffers": {"in": {"type": "float", "count": "n", "fill": "random"},
                "out": {"type": "float", "count": "n", "output": true}},
    "launches": [{"kernel": "affine", "args": ["in", "out", {"int": "n"}],
                  "global": ["round_up(n, GROUP)"], "local": ["GROUP"]}]
  })x");
  problem.merge_patch(changes);
  return space.write("affine.json", problem.dump());
}

/// Code for `write_affine` that takes time in proportion to `steps`.
inline std::string delay(const std::string& steps) {
  return "volatile float kept = value; for (int s = 0; s < (" + steps +
         "); s++) kept = kept; value = kept;\n";
}

inline std::map<int, std::string> status_by_mode(const nlohmann::json& result) {
  std::map<int, std::string> statuses;
  for (const auto& trial : result.at("trials")) {
    statuses[trial.at("config").at("MODE")] = trial.at("status");
  }
  return statuses;
}

inline int count_reused(const nlohmann::json& result) {
  int reused = 0;
  for (const auto& trial : result.at("trials")) reused += trial.at("reused").get<bool>() ? 1 : 0;
  return reused;
}

}  // namespace ocltune::testing
