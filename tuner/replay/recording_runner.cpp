#include "ocltune/tuner/replay/recording_runner.hpp"

#include "ocltune/space/error.hpp"

namespace ocltune {

RowIndex index_rows(const Recording& recording) {
  RowIndex index(recording.rows.size());
  for (std::size_t row = 0; row < recording.rows.size(); ++row) {
    index.try_emplace(recording.rows[row].point, row);
  }
  return index;
}

void RecordingRunner::submit(const Config& config) {
  const std::optional<Point> point = recording_.space.point(config);
  const auto found = point ? index_.find(*point) : index_.end();
  if (found == index_.end()) throw Error("the recording has no row for " + to_text(config));
  const std::size_t row = found->second;
  submitted_rows_.push_back(row);
  finished_ms_.push_back(now_ms_ + recording_.rows[row].cost_ms);
  rows_by_finish_ms_.emplace(finished_ms_.back(), row);
}

std::optional<Trial> RecordingRunner::next_finished() {
  if (rows_by_finish_ms_.empty()) return std::nullopt;
  const auto first = rows_by_finish_ms_.extract(rows_by_finish_ms_.begin());
  now_ms_ = first.key();
  return to_trial(recording_, first.mapped());
}

}  // namespace ocltune
