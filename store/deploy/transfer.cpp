#include "ocltune/store/deploy/transfer.hpp"

#include <algorithm>

#include "ocltune/problem/metrics.hpp"
#include "ocltune/runtime/hash.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

using Outcome = ImportedBest::Outcome;

/// Times from two days or machines compare badly, so a tuning that measured both decides first.
bool supersedes(const BestEntry& entry, const BestEntry& other) {
  return entry.measured_at > other.measured_at &&
         (entry.config == other.config || entry.rivals.contains(to_text(other.config)));
}

bool is_better(const BestEntry& entry, const BestEntry& stored) {
  if (supersedes(stored, entry)) return false;
  if (supersedes(entry, stored)) return true;
  if (entry.objective.empty()) return entry.time_ms < stored.time_ms;
  // The time says nothing of another objective; the lead over one default does.
  return entry.speedup && stored.speedup && entry.default_config == stored.default_config &&
         entry.speedup->value > stored.speedup->value;
}

Outcome judge(const BestEntry& entry, const std::optional<BestEntry>& stored, bool overwrite) {
  if (!stored) return Outcome::added;
  if (entry.config == stored->config && entry.time_ms == stored->time_ms &&
      entry.measured_at == stored->measured_at) {
    return Outcome::unchanged;
  }
  return overwrite || is_better(entry, *stored) ? Outcome::replaced : Outcome::declined;
}

Recording read_recording_of(const Problem& problem, const std::filesystem::path& file) {
  Recording recording = read_recording(file);
  std::vector<std::string> names;
  for (const ParameterSpec& parameter : problem.plan.space.parameters) {
    names.push_back(parameter.name);
  }
  for (const Parameter& column : recording.space.parameters()) {
    if (std::ranges::count(names, column.name) == 0) {
      throw Error(file.string() + " is no recording of " + problem.origin + ": " +
                  unknown_name("parameter", column.name, names).what());
    }
  }
  return recording;
}

}  // namespace

std::vector<ImportedBest> import_bests(Store& store, const std::vector<BestEntry>& entries,
                                       bool overwrite) {
  std::vector<ImportedBest> imported;
  if (entries.empty()) return imported;
  store.transaction([&] {
    for (const BestEntry& entry : entries) {
      std::optional<BestEntry> stored = store.best_in_place_of(entry);
      const Outcome outcome = judge(entry, stored, overwrite);
      if (overwrite || outcome == Outcome::added || outcome == Outcome::replaced) {
        store.put_best(entry);
      }
      imported.push_back({outcome, entry, std::move(stored)});
    }
  });
  return imported;
}

std::size_t import_trials(Store& store, const Problem& problem,
                          const std::vector<std::filesystem::path>& recordings) {
  std::vector<Recording> read;
  for (const std::filesystem::path& file : recordings) {
    read.push_back(read_recording_of(problem, file));
  }
  std::size_t rows = 0;
  store.transaction([&] {
    for (const Recording& recording : read) {
      // A recording does not say where it was measured. Its content names it, so repeats merge.
      const std::string& name = problem.plan.name;
      const Study study{.key = content_hash(name + "\n" + recording_csv(recording)),
                        .name = name,
                        .device = {.name = "recording", .type = "host"}};
      // A search reads the latest trials of a large study, so the fastest go in last.
      std::vector<Observation> ordered = recording.rows;
      std::ranges::stable_sort(ordered, std::greater(), [](const Observation& row) {
        return std::pair(row.status != Status::ok, row.value);
      });
      for (const Observation& row : ordered) store.record(study, to_trial(recording.space, row));
      rows += ordered.size();
    }
  });
  return rows;
}

Recording export_trials(Store& store, const Study& study) {
  std::vector<Trial> trials = store.trials(study);
  if (trials.empty()) {
    throw Error("the store has no trials of " + study.name + " as it now is, at these sizes on " +
                study.device.name + "; tune it first");
  }
  // A parameter may have been added or removed between two runs.
  const std::vector<std::string> names = names_of(trials.back().config);
  std::erase_if(trials, [&](const Trial& trial) { return names_of(trial.config) != names; });
  if (std::ranges::any_of(trials, lacks_time, &Trial::metrics)) {
    throw Error("a recording holds times, and this command prints no time_ms");
  }
  return to_recording(trials);
}

}  // namespace ocltune
