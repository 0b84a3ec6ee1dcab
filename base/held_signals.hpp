#pragma once

#include <csignal>
#include <ctime>
#include <initializer_list>

namespace ocltune {

/// While one lives, these signals wait before they reach this thread.
class HeldSignals {
 public:
  explicit HeldSignals(std::initializer_list<int> numbers) {
    const sigset_t held = set_of(numbers);
    pthread_sigmask(SIG_BLOCK, &held, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  /// Drops a held signal if it is waiting.
  void discard(int number) const {
    const sigset_t waiting = set_of({number});
    const timespec at_once{};
    sigtimedwait(&waiting, nullptr, &at_once);
  }

 private:
  static sigset_t set_of(std::initializer_list<int> numbers) {
    sigset_t set;
    sigemptyset(&set);
    for (const int number : numbers) sigaddset(&set, number);
    return set;
  }

  sigset_t before_{};
};

}  // namespace ocltune
