#include "ocltune/search/front/covered_volume.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ocltune {

CoveredVolume::CoveredVolume(std::size_t objectives, Random& random)
    : covered_(objectives == 1 ? 1 : 32 * objectives) {
  std::normal_distribution<double> normal;
  std::vector<double> ray(objectives);
  for (std::size_t count = 0; count < covered_.size(); ++count) {
    for (double& part : ray) part = std::abs(normal(random)) + 1e-6;
    const double length = std::sqrt(std::inner_product(ray.begin(), ray.end(), ray.begin(), 0.0));
    for (const double part : ray) rays_.push_back(length / part);
  }
}

double CoveredVolume::volume_along(std::size_t ray, std::span<const double> point) const {
  double reach = HUGE_VAL;
  for (std::size_t axis = 0; axis < point.size(); ++axis) {
    reach = std::min(reach, point[axis] * rays_[ray * point.size() + axis]);
  }
  double volume = 1;
  for (std::size_t axis = 0; axis < point.size(); ++axis) volume *= std::max(reach, 0.0);
  return volume;
}

void CoveredVolume::add(std::span<const double> point) {
  for (std::size_t ray = 0; ray < covered_.size(); ++ray) {
    covered_[ray] = std::max(covered_[ray], volume_along(ray, point));
  }
}

double CoveredVolume::gain(std::span<const double> point) const {
  double sum = 0;
  for (std::size_t ray = 0; ray < covered_.size(); ++ray) {
    sum += std::max(0.0, volume_along(ray, point) - covered_[ray]);
  }
  return sum;
}

}  // namespace ocltune
