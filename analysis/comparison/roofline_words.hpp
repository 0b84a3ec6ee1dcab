#pragma once

#include <string>

#include "ocltune/models/roofline.hpp"
#include "ocltune/runtime/device_info.hpp"

namespace ocltune {

/// A resource's names in JSON and in text.
struct Wording {
  const char* count_key;
  const char* rate_key;
  const char* count_unit;
  const char* rate_unit;
  const char* ceiling;
};

using WordingPart = const char* Wording::*;

const Wording& wording(Resource resource);

/// "12.0 GFLOP/s, 3.10 GB/s", without the zeros.
std::string listed(const PerResource& numbers, WordingPart unit, double scale = 1);

/// Why a run may have been faster than its floor.
std::string why_below(const Floor& floor, const Work& work, const DeviceInfo& device);

}  // namespace ocltune
