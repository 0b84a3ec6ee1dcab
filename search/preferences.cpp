#include "ocltune/search/preferences.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cctype>
#include <cmath>
#include <iterator>
#include <locale>
#include <numeric>
#include <sstream>

#include "ocltune/search/merit.hpp"

namespace ocltune {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

constexpr Index width = TraitEncoder::width;
constexpr std::size_t sample_size = 2000;
constexpr std::ptrdiff_t fewest_trials = 20;
constexpr Index most_disagreements = 4;

MatrixXd traits_of(const TraitEncoder& encoder, const std::vector<Point>& points) {
  MatrixXd rows(points.size(), width);
  for (Index row = 0; row < rows.rows(); ++row) {
    const TraitEncoder::Traits traits = encoder.encode(points[row]);
    rows.row(row) = Eigen::RowVectorXf::Map(traits.data(), width).cast<double>();
  }
  return rows;
}

bool is_cpu(const SearchSettings& settings, const TraitEncoder& encoder,
            const std::vector<Point>& sample) {
  if (!settings.device_type.empty()) return settings.device_type == "cpu";
  // Whoever lists many work-groups of a few work-items has a CPU in mind.
  const auto tiny = std::ranges::count_if(sample, [&](const Point& point) {
    const double size = encoder.group_size(point);
    return size >= 1 && size < 16;
  });
  return 5 * tiny > std::ssize(sample);
}

/// A column for each preference of the platform or, if it has none, of the device's type.
MatrixXd suitable_weights(const SearchSettings& settings, bool for_cpu) {
  std::vector<Preference> preferences = settings.preferences.value_or(shipped_preferences());
  std::erase_if(preferences, [&](const Preference& preference) {
    return (preference.device_type == "cpu") != for_cpu || std::ssize(preference.weights) != width;
  });
  const auto is_foreign = [&](const Preference& preference) {
    const auto same_letter = [](unsigned char left, unsigned char right) {
      return std::tolower(left) == std::tolower(right);
    };
    return !preference.platform.empty() &&
           std::ranges::search(settings.platform, preference.platform, same_letter).empty();
  };
  if (!std::ranges::all_of(preferences, is_foreign)) std::erase_if(preferences, is_foreign);
  MatrixXd weights(width, preferences.size());
  for (Index index = 0; index < weights.cols(); ++index) {
    weights.col(index) =
        Eigen::VectorXf::Map(preferences[index].weights.data(), width).cast<double>();
  }
  return weights;
}

VectorXd mean_or_zeros(const MatrixXd& weights) {
  return weights.rowwise().sum() / std::max(static_cast<double>(weights.cols()), 1.0);
}

/// The mean of the columns of `weights`, and then the directions in which they differ most over
/// the centred `rows`.
MatrixXd mean_and_disagreements(const MatrixXd& weights, const MatrixXd& rows) {
  const Index count = weights.cols();
  const VectorXd mean = mean_or_zeros(weights);
  if (count < 2) return mean;
  const MatrixXd deviations = (weights.colwise() - mean) / std::sqrt(static_cast<double>(count));
  const MatrixXd spread = rows * deviations;
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(MatrixXd(spread.transpose() * spread));
  const Index kept = std::min(most_disagreements, count - 1);
  MatrixXd trends(width, 1 + kept);
  trends << mean, deviations * solver.eigenvectors().rightCols(kept);
  return trends;
}

/// Only what other kernels agree on carries over to a new one.
double agreed_merit(std::span<const float> trends) {
  const auto rest = trends.subspan(1);
  return trends[0] -
         0.8 * std::sqrt(std::inner_product(rest.begin(), rest.end(), rest.begin(), 0.0));
}

}  // namespace

std::vector<float> learn_preference(const Space& space, const SearchSettings& settings,
                                    const std::vector<Observation>& trials) {
  if (std::ranges::count_if(trials, is_measured) < fewest_trials) return {};
  const std::vector<Observation> ranked = telling_trials(trials, trials.size());
  std::vector<Point> points;
  for (const Observation& trial : ranked) points.push_back(trial.point);
  const TraitEncoder encoder(space.parameters(), settings);
  MatrixXd rows = traits_of(encoder, points);
  const VectorXd targets = VectorXd::Map(merits(ranked).data(), rows.rows());
  // The search is after the fastest, so it matters most to rank those.
  VectorXd emphasis = (1.3 * targets.array().min(4)).exp();
  emphasis /= emphasis.mean();
  rows.rowwise() -= (emphasis.transpose() * rows) / emphasis.sum();

  const VectorXd start =
      mean_or_zeros(suitable_weights(settings, is_cpu(settings, encoder, points)));
  MatrixXd gram = rows.transpose() * emphasis.asDiagonal() * rows;
  gram.diagonal().array() += 2 + 0.003 * emphasis.sum();
  const VectorXd moments = rows.transpose() * emphasis.cwiseProduct(targets - rows * start);
  const Eigen::VectorXf weights = (start + gram.llt().solve(moments)).cast<float>();
  return {weights.begin(), weights.end()};
}

const std::vector<Preference>& shipped_preferences() {
  static const std::vector<Preference> all = [] {
    std::istringstream lines(
#include "search/preferences.txt.inc"
    );
    std::vector<Preference> preferences;
    for (std::string line; std::getline(lines, line);) {
      std::istringstream words(line);
      words.imbue(std::locale::classic());
      std::string kernel;
      Preference preference;
      if (!(words >> kernel >> preference.device_type >> preference.platform)) continue;
      if (preference.platform == "any") preference.platform.clear();
      preference.weights.assign(std::istream_iterator<float>(words), {});
      preferences.push_back(std::move(preference));
    }
    return preferences;
  }();
  return all;
}

Expectation::Expectation(const Space& space, const SearchSettings& settings)
    : encoder_(space.parameters(), settings) {
  Random random(settings.seed);
  std::vector<Point> sample(sample_size);
  for (Point& point : sample) point = space.sample(random);
  is_for_cpu_ = is_cpu(settings, encoder_, sample);
  MatrixXd rows = traits_of(encoder_, sample);
  const Eigen::RowVectorXd centre = rows.colwise().mean();
  rows.rowwise() -= centre;
  const MatrixXd trends = mean_and_disagreements(suitable_weights(settings, is_for_cpu_), rows);
  for (const auto& weights : trends.colwise()) {
    Trend& trend = trends_.emplace_back(Trend{.offset = -centre.dot(weights)});
    Eigen::VectorXf::Map(trend.weights.data(), width) = weights.cast<float>();
  }

  const Eigen::MatrixXf values = (rows * trends).transpose().cast<float>();
  std::vector<std::pair<double, std::size_t>> ranked;
  for (const auto& own : values.colwise()) {
    ranked.emplace_back(-agreed_merit({own.data(), trends_.size()}), ranked.size());
  }
  std::ranges::sort(ranked);
  highest_ = -ranked.front().first;
  for (std::size_t rank = 0; rank < sample_size / 8; ++rank) {
    plausible_.push_back(sample[ranked[rank].second]);
  }
}

void Expectation::append_trends(const Point& point, std::vector<float>& row) const {
  const TraitEncoder::Traits traits = encoder_.encode(point);
  for (const auto& [weights, offset] : trends_) {
    row.push_back(static_cast<float>(
        std::inner_product(traits.begin(), traits.end(), weights.begin(), offset)));
  }
}

double Expectation::shortfall(std::span<const float> trends) const {
  return std::max(highest_ - agreed_merit(trends), 0.0);
}

}  // namespace ocltune
