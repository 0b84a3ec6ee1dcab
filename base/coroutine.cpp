#include "ocltune/base/coroutine.hpp"

#include <utility>

namespace ocltune {

Coroutine::Coroutine(std::function<void(const Yield&)> body)
    : thread_([this, body = std::move(body)] {
        await_turn(true);
        try {
          body([this] {
            if (is_abandoned_) return false;
            give_turn(false);
            await_turn(true);
            return !is_abandoned_;
          });
        } catch (...) {
          thrown_ = std::current_exception();
        }
        is_done_ = true;
        give_turn(false);
      }) {}

Coroutine::~Coroutine() {
  is_abandoned_ = true;
  give_turn(true);
  thread_.join();
}

void Coroutine::resume() {
  if (is_done_) return;
  give_turn(true);
  await_turn(false);
  if (thrown_) std::rethrow_exception(std::exchange(thrown_, nullptr));
}

void Coroutine::give_turn(bool to_body) {
  const std::lock_guard lock(mutex_);
  is_bodys_turn_ = to_body;
  turn_changed_.notify_one();
}

void Coroutine::await_turn(bool of_body) {
  std::unique_lock lock(mutex_);
  turn_changed_.wait(lock, [&] { return is_bodys_turn_ == of_body; });
}

}  // namespace ocltune
