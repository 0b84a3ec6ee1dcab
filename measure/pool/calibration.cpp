#include "ocltune/measure/pool/calibration.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ocltune/base/statistics.hpp"

namespace ocltune {
namespace {

constexpr double tolerated_ratio = 1.3;
constexpr int most_tries = 3;

}  // namespace

void Calibration::use(Request request, Scorer scorer) {
  // The first shape of a sweep serves for all.
  if (request_ && request_->shape != request.shape) return;
  if (request_ && request_->configs != request.configs) *this = {};
  request_ = std::move(request);
  scorer_ = std::move(scorer);
}

bool Calibration::is_due(std::size_t replica) const {
  if (!request_) return false;
  const auto found = records_.find(replica);
  return found == records_.end() || (found->second.tries < most_tries && is_outlier(replica));
}

void Calibration::record(std::size_t replica, const Trial& trial, bool may_repeat) {
  Record& record = records_[replica];
  record.tries = may_repeat ? record.tries + 1 : most_tries;
  if (trial.status != Status::ok) {
    record.failure = fmt::format("{}: {:.160}", status_name(trial.status),
                                 trial.detail.substr(0, trial.detail.find('\n')));
    return;
  }
  if (const double score = scorer_(trial); !record.score || score < *record.score) {
    record.score = score;
    record.time_ms = trial.time_ms;
  }
  std::vector<double> scores;
  for (const auto& [other, measured] : records_) {
    if (measured.score) scores.push_back(*measured.score);
  }
  std::ranges::sort(scores);
  // Of two, the faster one sets the standard.
  usual_score_ = scores[(scores.size() - 1) / 2];
}

bool Calibration::has_failed(std::size_t replica) const {
  return records_.contains(replica) && !records_.at(replica).score;
}

bool Calibration::is_outlier(std::size_t replica) const {
  if (!usual_score_ || !records_.contains(replica)) return false;
  const std::optional<double> score = records_.at(replica).score;
  return !score ||
         std::max(lead(*usual_score_, *score), lead(*score, *usual_score_)) > tolerated_ratio;
}

std::optional<double> Calibration::time_ms(std::size_t replica) const {
  return records_.contains(replica) ? records_.at(replica).time_ms : std::nullopt;
}

std::string Calibration::fault(std::size_t replica) const {
  const Record& record = records_.at(replica);
  if (!record.score) return "the default fails there (" + record.failure + ")";
  const auto [lower, higher] = std::minmax(*record.score, *usual_score_);
  return fmt::format("it runs the default {:.1f}x {} than the others", lead(lower, higher),
                     *record.score > *usual_score_ ? "slower" : "faster");
}

}  // namespace ocltune
