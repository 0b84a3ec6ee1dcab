#pragma once

#include "ocltune/models/features.hpp"
#include "ocltune/models/gaussian_process.hpp"
#include "ocltune/search/strategy.hpp"

namespace ocltune {

/// What the trials on one other device, size or version say about this one.
struct PriorModel {
  /// Predicts merit from a FeatureEncoder's rows.
  GaussianProcess model;
  /// Its best points that are valid here, best first.
  std::vector<Point> favourites;
};

/// Skips priors in which nothing ran, and all but the first few dozen.
std::vector<PriorModel> model_priors(const std::vector<Prior>& priors, const Space& space,
                                     const FeatureEncoder& encoder);

/// The few priors that best predict these merits, best first; without merits, the first few.
std::vector<const PriorModel*> most_useful(const std::vector<PriorModel>& priors,
                                           const FeatureMatrix& rows,
                                           const std::vector<double>& merits);

/// The first points to try: each prior's winner, and then the best of them with one switch (a word,
/// or a two-valued parameter) flipped. Sizes tend to carry over to another device; switches, which
/// choose memory paths and algorithms, often do not.
std::vector<Point> opening_points(const std::vector<PriorModel>& priors, const Space& space);

}  // namespace ocltune
