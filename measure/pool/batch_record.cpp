#include "ocltune/measure/pool/batch_record.hpp"

#include <algorithm>

namespace ocltune {
namespace {

/// Batches save up to half of the trials' time, and repeats may take this much of it back.
constexpr double wasted_share = 0.15;
constexpr double granted_ms = 500;

}  // namespace

bool BatchRecord::expects(const Request& request) const {
  return !request.batch.empty() && std::ranges::count(rest_, request.batch.front()) > 0;
}

void BatchRecord::begin(Request& request) {
  if (request.batch.empty()) return;
  const bool pays = wasted_ms_ <= granted_ms + wasted_share * trials_ms_;
  // Without others, it still takes the kernels that have been built for it.
  if (has_lost_a_build_ || !pays) request.batch.resize(1);
  rest_.assign(request.batch.begin() + 1, request.batch.end());
}

bool BatchRecord::must_repeat_alone(const Reply& reply, const StageNotice& notice) {
  const Trial& trial = reply.trial;
  if (!notice.in_batch || reply.in_reference || trial.status == Status::ok ||
      trial.status == Status::too_slow) {
    trials_ms_ += trial.cost_ms;
    return false;
  }
  wasted_ms_ += trial.cost_ms;
  has_lost_a_build_ = has_lost_a_build_ || (reply.spoiled && notice.stage == Stage::build);
  return true;
}

}  // namespace ocltune
