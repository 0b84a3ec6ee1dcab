#pragma once

#include <cstdint>
#include <string_view>

#include "ocltune/space/space.hpp"

namespace ocltune {

enum class Status : std::uint8_t {
  ok,
  compile_error,
  launch_error,
  crash,
  timeout,
  too_slow,
  wrong_result,
  bad_write,
};

std::string_view status_name(Status status);
/// Throws Error for an unknown name.
Status parse_status(std::string_view name);

/// What a trial teaches a model.
struct Observation {
  Point point;
  Status status = Status::ok;
  /// What is minimised: the time in ms, or the user's objective, which may be zero or negative.
  /// For `too_slow` and `timeout`, a lower bound (0 where none is known). Otherwise unused.
  double value = 0;
  /// What building and measuring took; 0 if unknown.
  double cost_ms = 0;
};

}  // namespace ocltune
