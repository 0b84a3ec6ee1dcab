#include "ocltune/tuner/tuning/each_kind.hpp"

#include <algorithm>
#include <deque>

#include "ocltune/base/coroutine.hpp"
#include "ocltune/measure/pool/scheduler.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

TuneResult gather(std::deque<TuneResult> results) {
  const auto is_refused = [](const TuneResult& result) { return result.end == TuneEnd::refused; };
  if (std::ranges::all_of(results, is_refused)) throw Error(results.front().cause);
  // The order of arrival is chance.
  std::ranges::stable_sort(results, {}, [](const TuneResult& result) {
    const std::size_t index = result.workers.empty() ? 0 : result.workers.front().device_index;
    return std::tuple(!result.best, index, result.device.name);
  });
  TuneResult first = std::move(results.front());
  std::move(results.begin() + 1, results.end(), std::back_inserter(first.other_kinds));
  return first;
}

}  // namespace

TuneResult tune_each_kind(Scheduler& scheduler,
                          const std::function<TuneResult(WorkerPool&)>& tune_kind) {
  if (!scheduler.is_spread()) {
    WorkerPool pool(scheduler, scheduler.first_group(), [&] { scheduler.step(); });
    return tune_kind(pool);
  }
  scheduler.first_group();
  std::deque<TuneResult> results;
  std::deque<Coroutine> runs;
  const auto begin_run = [&](DeviceGroup& group, TuneResult& result) {
    runs.emplace_back([&](const Coroutine::Yield& yield) {
      WorkerPool pool(scheduler, group, [&] {
        if (!yield()) throw Cancelled();
      });
      try {
        result = tune_kind(pool);
      } catch (const Error& error) {
        result = {.device = group.device, .end = TuneEnd::refused, .cause = error.what()};
      }
    });
  };
  while (true) {
    while (runs.size() < scheduler.groups().size() && !scheduler.would_disturb_timing()) {
      begin_run(scheduler.groups()[runs.size()], results.emplace_back());
    }
    for (Coroutine& run : runs) run.resume();
    const bool is_more_to_come =
        !scheduler.is_cancelled() &&
        (runs.size() < scheduler.groups().size() || scheduler.expects_devices());
    if (!is_more_to_come && std::ranges::all_of(runs, &Coroutine::is_done)) break;
    scheduler.step();
  }
  return gather(std::move(results));
}

}  // namespace ocltune
