#pragma once

#include <memory>
#include <string>
#include <vector>

#include "ocltune/base/child.hpp"
#include "ocltune/base/stopwatch.hpp"

namespace ocltune {

/// All that the pool needs of the operating system: time and processes. Tests derive a fake one.
class System : public Clock {
 public:
  static System& real() {
    static System system;
    return system;
  }

  /// Throws Error if the program cannot be started.
  virtual std::unique_ptr<Process> start(std::vector<std::string> command) {
    return std::make_unique<Child>(
        Child::Settings{.arguments = std::move(command), .own_group = true});
  }
  virtual void poll(std::vector<pollfd>& watched, int timeout_ms) {
    ::poll(watched.data(), watched.size(), timeout_ms);
  }
};

}  // namespace ocltune
