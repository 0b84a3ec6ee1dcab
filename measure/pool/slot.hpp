#pragma once

#include <memory>
#include <optional>

#include "ocltune/device/location.hpp"
#include "ocltune/measure/pool/batch_record.hpp"
#include "ocltune/measure/pool/device_group.hpp"
#include "ocltune/measure/pool/worker_process.hpp"

namespace ocltune {

/// A place for one worker. A job stays with its slot while a crashed worker is replaced.
struct Slot {
  std::size_t number = 0;
  std::unique_ptr<WorkerProcess> worker;
  std::optional<Job> job;
  bool retired = false;
  BatchRecord batches;

  /// Which of several selected devices it takes.
  std::optional<std::size_t> device_turn;
  Location location;
  std::string node;
  /// Null until its device is known.
  DeviceGroup* group = nullptr;
  std::size_t replica = 0;

  /// It has its hardware to itself.
  bool has_turn = false;
  /// Its place among those that wait for a turn; 0 if it waits for none.
  std::size_t queue_position = 0;

  /// Launches since one last answered a request.
  int failed_launches = 0;
  double cleared_at_ms = 0;

  bool is(WorkerProcess::State state) const { return worker && worker->state() == state; }
  /// It must have a job.
  ShapeState& shape_state() const { return group->at(job->request.shape); }
  bool wants_turn() const {
    return is(WorkerProcess::State::waiting) && worker->notice().exclusive && !has_turn;
  }
};

}  // namespace ocltune
