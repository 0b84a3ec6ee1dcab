#pragma once

#include <vector>

namespace ocltune {

/// How a trial did under several objectives, or under requirements.
struct Scores {
  /// One for each objective. Lower is better.
  std::vector<double> values;
  /// For each condition of the requirements, by how much the trial breaks it. It is below zero
  /// where the condition holds.
  std::vector<double> excesses;
  bool meets_requirements = true;
};

}  // namespace ocltune
