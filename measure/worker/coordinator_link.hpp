#pragma once

#include <optional>
#include <string>

#include "ocltune/base/stopwatch.hpp"
#include "ocltune/measure/worker/messages.hpp"
#include "ocltune/measure/worker/shared_references.hpp"

namespace ocltune {

/// A worker's end of its byte stream. It takes over standard input and output, so that nothing
/// that a kernel or a driver prints can reach the stream, and ends the process with the
/// coordinator.
class CoordinatorLink {
 public:
  CoordinatorLink();

  void send(const Message& message);
  Message receive();

  /// On a CPU only runs need the device alone; elsewhere transfers would disturb another's timing.
  void use_device(const DeviceInfo& device) { device_type_ = device.type; }
  void begin_request(const Request& request);
  /// Asks the coordinator whether a stage may start, and waits until it may.
  void enter(Stage stage);
  void set_subject(std::size_t subject);
  void set_in_reference(bool in_reference);
  void set_in_batch(bool in_batch);
  void set_check_sizes(const Scope& sizes);
  void set_reference_key(const std::string& key);
  const StageNotice& notice() const { return notice_; }

  SharedReferences& references() { return references_; }
  std::optional<double> best_score() const { return best_score_; }
  /// How long this worker has had the device to itself for runs, since the last call.
  double take_exclusive_ms();

 private:
  int input_;
  int output_;
  std::string received_;
  std::string device_type_;
  StageNotice notice_;
  bool announced_ = false;
  Stopwatch since_go_;
  Stopwatch since_counted_;
  double exclusive_ms_ = 0;
  std::optional<double> best_score_;
  SharedReferences references_{*this};
};

}  // namespace ocltune
