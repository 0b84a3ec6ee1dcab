#pragma once

#include <map>
#include <unordered_map>

#include "ocltune/store/formats/recording.hpp"
#include "ocltune/tuner/loop/runner.hpp"

namespace ocltune {

/// Each point's first row in a recording.
using RowIndex = std::unordered_map<Point, std::size_t, PointHash>;
RowIndex index_rows(const Recording& recording);

/// Answers from a recording. Its clock is simulated: a trial holds a slot for its `cost_ms`.
class RecordingRunner : public Runner {
 public:
  /// The recording and its index must outlive the runner.
  RecordingRunner(const Recording& recording, const RowIndex& index, std::size_t slots)
      : recording_(recording), index_(index), slots_(slots) {}

  std::size_t slots() const override { return slots_; }
  /// Throws Error for a configuration that was not recorded.
  void submit(const Config& config) override;
  std::optional<Trial> next_finished() override;
  double elapsed_ms() const override { return now_ms_; }

  /// In the order of submission.
  const std::vector<std::size_t>& submitted_rows() const { return submitted_rows_; }
  /// When each of those ends, on the simulated clock.
  const std::vector<double>& finished_ms() const { return finished_ms_; }

 private:
  const Recording& recording_;
  const RowIndex& index_;
  std::size_t slots_;
  double now_ms_ = 0;
  std::multimap<double, std::size_t> rows_by_finish_ms_;
  std::vector<std::size_t> submitted_rows_;
  std::vector<double> finished_ms_;
};

}  // namespace ocltune
