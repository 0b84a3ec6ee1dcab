#pragma once

#include <stdexcept>
#include <string>

#include "ocltune/models/observation.hpp"

namespace ocltune {

/// Ends a bad candidate's trial inside a worker. It leaves the worker as a status.
class Failure : public std::runtime_error {
 public:
  Failure(Status status, const std::string& detail) : runtime_error(detail), status_(status) {}
  Status status() const { return status_; }

 private:
  Status status_;
};

/// The problem does not fit its source: a kernel is missing, or takes other arguments.
/// That may hold for one variant only; in the default it is the user's mistake.
class Mismatch : public Failure {
 public:
  explicit Mismatch(const std::string& detail) : Failure(Status::launch_error, detail) {}
};

}  // namespace ocltune
