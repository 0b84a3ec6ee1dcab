#pragma once

#include <cmath>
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

/// What a trial teaches a model. `Place` says which configuration it was, and at which sizes.
template <typename Place>
struct ObservationAt {
  Place point;
  Status status = Status::ok;
  /// What is minimised: the time in ms, or the user's objective, which may be zero or negative.
  /// For `too_slow` and `timeout`, a lower bound (0 where none is known). Otherwise unused.
  double value = 0;
  /// What building and measuring took; 0 if unknown.
  double cost_ms = 0;

  /// It has a value, or at least a lower bound for one.
  bool has_cost() const {
    const bool is_bound = (status == Status::too_slow || status == Status::timeout) && value > 0;
    return std::isfinite(value) && (status == Status::ok || is_bound);
  }
  /// It was not merely cut short.
  bool has_failed() const { return status != Status::ok && status != Status::too_slow; }
};

using Observation = ObservationAt<Point>;

}  // namespace ocltune
