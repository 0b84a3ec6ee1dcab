#include "ocltune/tuner/tuning/each_kind.hpp"

#include <algorithm>
#include <deque>

#include "ocltune/space/error.hpp"
#include "ocltune/tuner/pool/fleet.hpp"
#include "ocltune/tuner/process/coroutine.hpp"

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

TuneResult tune_each_kind(Fleet& fleet, const std::function<TuneResult(WorkerPool&)>& tune_kind) {
  if (!fleet.is_spread()) {
    WorkerPool pool(fleet, fleet.first_crew(), [&] { fleet.step(); });
    return tune_kind(pool);
  }
  fleet.first_crew();
  std::deque<TuneResult> results;
  std::deque<Coroutine> runs;
  const auto begin_run = [&](Crew& crew, TuneResult& result) {
    runs.emplace_back([&](const Coroutine::Yield& yield) {
      WorkerPool pool(fleet, crew, [&] {
        if (!yield()) throw Cancelled();
      });
      try {
        result = tune_kind(pool);
      } catch (const Error& error) {
        result = {.device = crew.device, .end = TuneEnd::refused, .cause = error.what()};
      }
    });
  };
  while (true) {
    while (runs.size() < fleet.crews().size() && !fleet.must_keep_still()) {
      begin_run(fleet.crews()[runs.size()], results.emplace_back());
    }
    for (Coroutine& run : runs) run.resume();
    const bool is_more_to_come =
        !fleet.is_cancelled() && (runs.size() < fleet.crews().size() || fleet.expects_devices());
    if (!is_more_to_come && std::ranges::all_of(runs, &Coroutine::is_done)) break;
    fleet.step();
  }
  return gather(std::move(results));
}

}  // namespace ocltune
