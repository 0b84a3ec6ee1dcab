#pragma once

#include <deque>

#include "ocltune/tuner/tuning/finals.hpp"
#include "ocltune/tuner/tuning/search_phase.hpp"

namespace ocltune {

/// What the tuning of a front holds for one kind of device.
struct DeviceSearch {
  DeviceSearch(const Problem& problem, const TuneSettings& settings, Store& store,
               WorkerPool& workers, const Stopwatch& clock)
      : pool(workers),
        space(open_space(problem, pool.device())),
        history(problem, space, store, pool, settings.retry_failed),
        search(problem, settings, space, store, pool, history, clock),
        sanitizer(problem, pool, settings) {}

  WorkerPool& pool;
  Space space;
  TrialHistory history;
  SearchPhase search;
  Sanitizer sanitizer;
  std::optional<Finals> finals;
};

/// The scores of a configuration's trials, device after device. Nothing unless it has them on all.
std::optional<Scores> joint_scores(const std::deque<DeviceSearch>& devices, const Config& config);

/// One search, each of whose configurations is measured on every device. Throws Cancelled.
TuneEnd search_jointly(const Problem& problem, const TuneSettings& settings, Store& store,
                       std::deque<DeviceSearch>& devices, const Stopwatch& clock);

}  // namespace ocltune
