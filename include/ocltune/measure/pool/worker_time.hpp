#pragma once

namespace ocltune {

/// Workers' time by what they did, summed over the workers. Pauses and waits do not count.
struct WorkerTime {
  double start_ms = 0;
  double reference_ms = 0;
  double build_ms = 0;
  double run_ms = 0;
  double check_ms = 0;
};

}  // namespace ocltune
