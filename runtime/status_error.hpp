#pragma once

#include <string>

#include "ocltune/ocltune.h"
#include "ocltune/space/error.hpp"

namespace ocltune {

/// An Error with the code that the C interface returns for it.
class StatusError : public Error {
 public:
  StatusError(ocltune_status status, const std::string& message)
      : Error(message), status_(status) {}
  ocltune_status status() const { return status_; }

 private:
  ocltune_status status_;
};

}  // namespace ocltune
