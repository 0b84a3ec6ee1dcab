#pragma once

#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "ocltune/device/devices.hpp"
#include "ocltune/device/opencl.hpp"
#include "ocltune/problem/problem_file.hpp"
#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/runtime/tuned.hpp"

namespace ocltune::testing {

using Ints = std::vector<int>;

/// A program that deploys kernels on the first device.
struct Application {
  Device device = select_device("");
  cl::Context context{cl::Device(device.id)};
  cl::CommandQueue queue{context};

  /// The text of a file in which `winner` has won, without the time that a tuning takes.
  std::string bests_text(const std::string& source, const nlohmann::json& keys,
                         const Config& winner) const {
    const Problem problem = parse_problem({.origin = "p", .json = keys.dump(), .source = source});
    const Scope constants = constants_of(problem.plan.sizes, device.info);
    const Space space(problem.plan.space, constants);
    return bests_file_text({{.plan = problem.plan,
                             .source_hash = source_hash(source),
                             .device = device.info,
                             .config = winner,
                             .time_ms = 1,
                             .default_config = default_config(problem.plan, space, constants),
                             .default_time_ms = 2,
                             .measured_at = "2025-01-01T00:00:00.000Z"}});
  }

  /// For a problem without sizes.
  TunedPlan plan(const std::string& source, const nlohmann::json& keys,
                 const Config& winner) const {
    TunedPlan found =
        TunedBests::from_text(bests_text(source, keys, winner)).look_up("p", source, device.id, {});
    REQUIRE(found.match() == OCLTUNE_MATCH_EXACT);
    return found;
  }

  cl::Buffer buffer(Ints content) const {
    return {context, CL_MEM_COPY_HOST_PTR, content.size() * sizeof(int), content.data()};
  }

  Ints read(const cl::Buffer& from) const {
    Ints content(from.getInfo<CL_MEM_SIZE>() / sizeof(int));
    queue.enqueueReadBuffer(from, CL_TRUE, 0, content.size() * sizeof(int), content.data());
    return content;
  }
};

}  // namespace ocltune::testing
