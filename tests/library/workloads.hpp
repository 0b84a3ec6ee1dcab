#pragma once

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "ocltune/measure/workloads/host_reference.hpp"

namespace ocltune::testing {

inline WorkloadType running_sum_reference() {
  return host_reference("running_sum", [](HostArrays& arrays) {
    const auto x = arrays.array<const int>("x").first(arrays.size("n"));
    std::partial_sum(x.begin(), x.end(), arrays.array<int>("y").begin());
  });
}

/// Accepts any proper divisor of each input.
inline WorkloadType any_divisor_check() {
  return host_verify("any_divisor", [](HostArrays& arrays, const Config&) {
    return std::ranges::equal(arrays.array<const int>("x"), arrays.array<const int>("y"),
                              [](int x, int y) { return y > 1 && y < x && x % y == 0; });
  });
}

/// Needs no device. It is fastest at X=5, and crashes at X=3.
class Parabola : public Workload {
  void build(const Config& config) override { x_ = config.at("X").number(); }
  void prepare() override {}
  Measurement run() override {
    if (x_ == 3) std::abort();
    return {1 + (x_ - 5) * (x_ - 5)};
  }
  std::vector<Output> outputs() override { return {}; }

  double x_ = 0;
};

inline WorkloadType parabola_workload() {
  return {"parabola", [](const WorkloadContext&) { return std::make_unique<Parabola>(); }};
}

}  // namespace ocltune::testing
