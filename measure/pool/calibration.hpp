#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "ocltune/measure/worker/messages.hpp"

namespace ocltune {

/// Compares replicas (launched workers, or this host's devices) of one kind by their times for the
/// default configuration. One that is far from the median, or that alone fails, is an outlier.
class Calibration {
 public:
  using Scorer = std::function<double(const Trial&)>;

  /// Until this is called, no replica is due or an outlier. Another configuration starts afresh.
  void use(Request request, Scorer scorer);
  const Request& request() const { return request_.value(); }

  /// It has not been measured, or is an outlier and may owe that to noise.
  bool is_due(std::size_t replica) const;
  void record(std::size_t replica, const Trial& trial, bool may_repeat = true);

  bool has_failed(std::size_t replica) const;
  bool is_outlier(std::size_t replica) const;
  std::optional<double> time_ms(std::size_t replica) const;
  /// What is wrong with an outlier.
  std::string fault(std::size_t replica) const;

 private:
  struct Record {
    int tries = 0;
    /// Of its best try, as noise only adds time.
    std::optional<double> score;
    std::optional<double> time_ms;
    std::string failure;
  };

  std::optional<Request> request_;
  Scorer scorer_;
  std::map<std::size_t, Record> records_;
  std::optional<double> usual_score_;
};

}  // namespace ocltune
