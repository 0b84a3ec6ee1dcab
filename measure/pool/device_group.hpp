#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/measure/pool/calibration.hpp"
#include "ocltune/measure/pool/deadlines.hpp"
#include "ocltune/measure/pool/worker_report.hpp"
#include "ocltune/measure/pool/worker_time.hpp"

namespace ocltune {

struct Job {
  Request request;
  bool is_calibration = false;
  bool crashed_before = false;
  /// Launched workers that vanished while they had it.
  int workers_lost = 0;
};

/// What is calibrated as one: a launched worker, or one of this host's devices.
struct Replica {
  WorkerReport report;
  /// The configurations whose trials rest on it.
  std::vector<Config> measured;
  bool was_named_as_outlier = false;
};

/// What a group keeps apart for each shape of a sweep, as their times do not compare.
struct ShapeState {
  Deadlines deadlines;
  std::optional<double> best_score;
  bool reference_has_worked = false;
  /// Handed over before their replica turned out to be an outlier.
  std::vector<Config> doubted;
};

/// What the workers of one kind of device have in common.
struct DeviceGroup {
  struct Answer {
    Job job;
    Reply reply;
    std::size_t replica = 0;
  };

  DeviceInfo device;
  /// Each shape starts from these.
  Deadlines deadlines;
  WorkerTime time_spent;
  /// By a request's `shape`, which is empty outside a sweep.
  std::map<Scope, ShapeState> shapes;
  std::deque<Job> queue;
  std::deque<Answer> answers;
  /// The request that goes first has been submitted and not yet answered.
  bool awaits_first = false;
  std::size_t trials_handed_over = 0;
  /// All that its workers have sent.
  std::vector<ReferenceResults> references;

  Calibration calibration;
  std::map<std::size_t, Replica> replicas;

  /// When it last had a worker.
  double had_worker_at_ms = 0;
  /// Why none of its workers is left.
  std::optional<std::string> loss;
  /// Its search has ended.
  bool is_closed = false;

  ShapeState& at(const Scope& shape) {
    return shapes.try_emplace(shape, ShapeState{deadlines}).first->second;
  }
  bool has_reply_ready() const { return !answers.empty() && !awaits_first; }
  /// Ahead of the others that wait, except the one that goes first.
  void requeue(Job job);
  void add_answer(Answer answer);
  void keep_reference(ReferenceResults results);
  Reply hand_over();
  /// Takes back all that came from replicas which are now outliers.
  void withdraw_outliers();
};

}  // namespace ocltune
