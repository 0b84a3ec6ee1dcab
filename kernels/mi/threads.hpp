#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace ocltune::mi {

/// Calls `job` with each index below `count`, on as many cores as `steps` simple steps are worth.
template <typename Job>
void in_parallel(std::size_t count, std::size_t steps, const Job& job) {
  // Starting a thread takes about as long as this many steps.
  constexpr std::size_t steps_for_a_thread = 200'000;
  static const std::size_t cores = std::thread::hardware_concurrency();
  std::atomic<std::size_t> next = 0;
  const auto take_jobs = [&] {
    for (std::size_t index = next++; index < count; index = next++) job(index);
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 < std::min({cores, count, steps / steps_for_a_thread})) {
    helpers.push_back(std::async(std::launch::async, take_jobs));
  }
  take_jobs();
  for (std::future<void>& helper : helpers) helper.get();
}

}  // namespace ocltune::mi
