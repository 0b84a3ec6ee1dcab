#pragma once

#include <cstddef>
#include <vector>

#include "ocltune/runtime/best_entry.hpp"

namespace ocltune {

/// The fewest rounds whose range is a 95 % interval for the median.
constexpr std::size_t rounds_for_interval = 6;

/// `values` must not be empty.
double median(std::vector<double> values);

/// How many times better `score` is than `other`, where lower is better. For times it is
/// other / score; it also holds for objectives below zero, such as a negated throughput.
/// It is always finite. Across zero a ratio means nothing, and it is 2 or 0.5.
double lead(double score, double other);

/// Whether lead() gives the true ratio of these two.
bool has_ratio(double score, double other);

/// The lead of `scores` over `others`, from the rounds that both took part in.
/// Pairing by round cancels drift; the interval assumes no distribution. The truth lies beyond
/// each of its ends with a chance of at most `risk`, given enough rounds.
Speedup paired_lead(const std::vector<double>& scores, const std::vector<double>& others,
                    double risk = 0.025);

}  // namespace ocltune
