#pragma once

#include <cstddef>
#include <vector>

namespace ocltune {

/// A value for each objective, for each of some configurations.
using ScoreRows = std::vector<std::vector<double>>;

/// The rows that no other equals or beats in every objective, where lower is better, in the order
/// of the first objective. Of equal rows, the earliest stands for all.
std::vector<std::size_t> pareto_front(const ScoreRows& rows);

/// The row nearest to the best of all objectives, with each scaled to its range among the rows:
/// logarithmically, if it is above zero. `front` must not be empty.
std::size_t knee_of(const ScoreRows& front);

/// The volume that the rows enclose with the origin. Here higher is better, and none is negative.
double hypervolume(ScoreRows gains);

}  // namespace ocltune
