#pragma once

#include <string>
#include <vector>

#include "ocltune/base/json_output.hpp"
#include "ocltune/tuner/replay/replay.hpp"
#include "ocltune/tuner/tuning/tune.hpp"

namespace ocltune::cli {

/// A table of the members' scores, and of the parameters in which they differ.
void print_front(const Front& front, const Config& knee);

/// Says so where configurations ran, but none met the requirements. False otherwise.
bool explain_unmet_requirement(const Problem& problem, const TuneResult& result);

/// The front of some of a recording's rows.
struct ReplayedFront {
  std::vector<std::size_t> rows;
  Front front;
  /// An index into `rows`, unless that is empty.
  std::size_t knee = 0;
};

ReplayedFront replayed_front(const Recording& recording, const RowScores& scores,
                             const std::vector<std::string>& objectives,
                             std::vector<std::size_t> rows);
/// Sets "front" and "knee", which are rows.
JsonOutput& add_front(JsonOutput& json, const ReplayedFront& found);

}  // namespace ocltune::cli
