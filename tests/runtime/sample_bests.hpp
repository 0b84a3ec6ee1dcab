#pragma once

#include <string>

#include "ocltune/runtime/best_entry.hpp"

namespace ocltune::testing {

constexpr const char* sample_source = "kernel void work() {}\n";

/// GROUP is a local size that must divide n; ITEMS * 1024 bytes of local memory go with it.
Plan sample_plan(std::int64_t n = 1024);
DeviceInfo gpu(const std::string& name, int compute_units = 80);
Config config(int group, int items = 1);
/// It was verified at a second size.
BestEntry entry(const DeviceInfo& device, const Config& winner, std::int64_t n = 1024);

}  // namespace ocltune::testing
