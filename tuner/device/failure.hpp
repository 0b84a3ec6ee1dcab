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

}  // namespace ocltune
