#pragma once

#include <vector>

#include "ocltune/runtime/best_entry.hpp"

namespace ocltune {

/// `values` must not be empty.
double median(std::vector<double> values);

/// How many times better `score` is than `other`, where lower is better. For times it is
/// other / score; it also holds for objectives below zero, such as a negated throughput.
double lead(double score, double other);

/// The lead of `scores` over `others`, from the rounds that both took part in.
/// Pairing by round cancels drift; the interval assumes no distribution.
Speedup paired_lead(const std::vector<double>& scores, const std::vector<double>& others);

}  // namespace ocltune
