#include "ocltune/measure/pool/device_group.hpp"

#include <algorithm>
#include <utility>

namespace ocltune {

void DeviceGroup::requeue(Job job) {
  if (job.is_calibration) return;
  awaits_first = awaits_first || job.request.goes_first;
  const bool yields = !queue.empty() && queue.front().request.goes_first;
  queue.insert(queue.begin() + (yields ? 1 : 0), std::move(job));
}

void DeviceGroup::add_answer(Answer answer) {
  if (calibration.is_outlier(answer.replica)) return requeue(std::move(answer.job));
  const bool goes_first = answer.job.request.goes_first;
  awaits_first = awaits_first && !goes_first;
  answers.insert(goes_first ? answers.begin() : answers.end(), std::move(answer));
}

void DeviceGroup::keep_reference(ReferenceResults results) {
  if (std::ranges::count(references, results.key, &ReferenceResults::key) > 0) return;
  references.push_back(std::move(results));
}

Reply DeviceGroup::hand_over() {
  Answer answer = std::move(answers.front());
  answers.pop_front();
  Trial& trial = answer.reply.trial;
  // A worker that died has not said where.
  if (!answer.job.request.shape.empty()) trial.sizes = answer.job.request.shape;
  const bool is_trial = answer.job.request.task == Request::Task::measure;
  if (is_trial) ++trials_handed_over;
  const auto replica = replicas.find(answer.replica);
  if (replica != replicas.end() && (is_trial || trial.status != Status::ok)) {
    replica->second.measured.push_back(trial.config);
    if (is_trial) ++replica->second.report.trials;
  }
  return std::move(answer.reply);
}

void DeviceGroup::withdraw_outliers() {
  for (auto& [number, replica] : replicas) {
    replica.report.default_ms = calibration.time_ms(number);
    replica.report.outlier.reset();
    if (!calibration.is_outlier(number)) continue;
    replica.report.outlier = calibration.fault(number);
    replica.report.trials = 0;
    for (const Config& config : std::exchange(replica.measured, {})) {
      for (auto& shape : shapes) shape.second.doubted.push_back(config);
    }
  }
  for (Answer& answer : std::exchange(answers, {})) add_answer(std::move(answer));
}

}  // namespace ocltune
