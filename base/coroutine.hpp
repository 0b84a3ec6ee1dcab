#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

namespace ocltune {

/// A function that can wait in mid-call while its owner goes on. It has a thread for its stack, but
/// never runs at the same time as its owner, so what they share needs no lock.
class Coroutine {
 public:
  /// Waits for the next resume(). False means that the owner is leaving, and the body must return.
  using Yield = std::function<bool()>;

  explicit Coroutine(std::function<void(const Yield&)> body);
  Coroutine(const Coroutine&) = delete;
  Coroutine& operator=(const Coroutine&) = delete;
  ~Coroutine();

  /// Runs the body until it yields or ends, and throws what it throws.
  void resume();
  bool is_done() const { return is_done_; }

 private:
  void give_turn(bool to_body);
  void await_turn(bool of_body);

  std::mutex mutex_;
  std::condition_variable turn_changed_;
  bool is_bodys_turn_ = false;
  bool is_abandoned_ = false;
  bool is_done_ = false;
  std::exception_ptr thrown_;
  std::thread thread_;
};

}  // namespace ocltune
