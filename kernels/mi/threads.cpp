#include "ocltune/kernels/mi/threads.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <latch>
#include <memory>
#include <mutex>
#include <thread>

namespace ocltune::mi {
namespace {

/// Starting a thread takes about as long as this many steps.
constexpr std::size_t steps_for_a_thread = 200'000;

/// A thread that starts late finds no job left, so it may outlive the caller.
struct Jobs {
  Jobs(std::size_t all, const std::function<void(std::size_t)>& work)
      : count(all), job(work), unfinished(static_cast<std::ptrdiff_t>(all)) {}

  /// No exception may leave while other threads still use `job`.
  template <typename Action>
  void guard(const Action& action) {
    try {
      action();
    } catch (...) {
      std::call_once(has_failed, [&] { failure = std::current_exception(); });
    }
  }

  void take() {
    for (std::size_t index = next++; index < count; index = next++) {
      guard([&] { job(index); });
      unfinished.count_down();
    }
  }

  std::size_t count;
  const std::function<void(std::size_t)>& job;
  std::atomic<std::size_t> next = 0;
  std::latch unfinished;
  std::once_flag has_failed;
  std::exception_ptr failure;
};

}  // namespace

void in_parallel(std::size_t count, std::size_t steps,
                 const std::function<void(std::size_t)>& job) {
  static const std::size_t cores = std::thread::hardware_concurrency();
  const auto jobs = std::make_shared<Jobs>(count, job);
  // Joining a helper would wait for it even where a busy machine has not started it.
  const std::size_t threads = std::min({cores, count, steps / steps_for_a_thread});
  jobs->guard([&] {
    for (std::size_t used = 1; used < threads; ++used)
      std::thread([jobs] { jobs->take(); }).detach();
  });
  jobs->take();
  jobs->unfinished.wait();
  if (jobs->failure) std::rethrow_exception(jobs->failure);
}

}  // namespace ocltune::mi
