#pragma once

#include <string>

#include "support/run_ocltune.hpp"

namespace ocltune::testing {

/// Writes a problem that compiles only once, with `changes` (JSON members) laid over it. Its kernel
/// is off by 2^-20 in one element, and wrong where the define WRONG is 1.
inline std::string write_scale_problem(const Workspace& workspace,
                                       const std::string& changes = "") {
  workspace.write("scale.cl", R"(
    kernel void scale(global float* out, int wrong) {
      out[get_global_id(0)] = get_global_id(0) > 0 ? 3 : 2 + 0x1p-20f + wrong;
    }
    kernel void reference(global float* out) { out[get_global_id(0)] = 2 + !!get_global_id(0); })");
  nlohmann::json problem = nlohmann::json::parse(R"({
    "name": "scale", "source": "scale.cl", "sizes": {"n": 1024},
    "parameters": {"WAY": [1, 2]}, "defines": {"WRONG": 0},
    "buffers": {"out": {"type": "float", "count": "n", "output": true}},
    "launches": [{"kernel": "scale", "args": ["out", {"int": "WRONG"}], "global": ["n"], "local": [8]}],
    "reference": [{"kernel": "reference", "args": ["out"], "global": ["n"], "local": [8]}]})");
  problem.merge_patch(nlohmann::json::parse("{" + changes + "}"));
  return workspace.write("scale.json", problem.dump());
}

}  // namespace ocltune::testing
