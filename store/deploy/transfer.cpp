#include "ocltune/store/deploy/transfer.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "ocltune/problem/metrics.hpp"
#include "ocltune/runtime/evidence.hpp"
#include "ocltune/runtime/hash.hpp"
#include "ocltune/runtime/problem_match.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/store/best_tables.hpp"
#include "ocltune/store/deploy/merge.hpp"

namespace ocltune {
namespace {

using Outcome = ImportedBest::Outcome;

/// A file names a command's folder relative to itself, and the store by its whole path.
void take_stored_folder(BestEntry& entry, const std::vector<BestEntry>& stored) {
  if (!entry.identity.parts.contains(folder_part)) return;
  const auto same = std::ranges::find_if(stored, [&](const BestEntry& other) {
    return !is_version_1(other) && may_be_same_problem(entry, other) &&
           code_id(entry) == code_id(other);
  });
  if (same != stored.end()) entry.identity.parts = same->identity.parts;
}

void store_failures(Store& store, const std::vector<BestEntry>& entries) {
  std::set<std::pair<std::string, const void*>> seen;
  for (const BestEntry& entry : entries) {
    const ProblemKey key = key_of(entry);
    store.add_failures(key, implied_failures(entry));
    if (entry.failures && seen.emplace(key.id, entry.failures.get()).second) {
      store.add_failures(key, *entry.failures);
    }
  }
}

Recording read_recording_of(const Problem& problem, const std::filesystem::path& file) {
  Recording recording = read_recording(file, problem.metrics);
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
    std::vector<BestEntry> incoming = entries;
    const std::vector<BestEntry> stored = store.bests();
    for (BestEntry& entry : incoming) take_stored_folder(entry, stored);
    store_failures(store, incoming);
    MergedBests merged(stored);
    merged.add_failures(incoming);
    for (const BestEntry& entry : incoming) {
      const ImportedBest& best = imported.emplace_back(merged.add(entry, overwrite));
      if (best.outcome == Outcome::declined) continue;
      if (best.outcome == Outcome::unchanged && (!overwrite || is_version_1(entry))) continue;
      if (best.stored && place_of(*best.stored) != place_of(entry)) {
        store.remove_best(*best.stored);
        store.add_failures(key_of(entry), store.failures(key_of(*best.stored)));
      }
      store.put_best(entry);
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
      std::vector<std::size_t> ordered(recording.rows.size());
      std::iota(ordered.begin(), ordered.end(), 0);
      std::ranges::stable_sort(ordered, std::greater(), [&](std::size_t row) {
        return std::pair(recording.rows[row].status != Status::ok, recording.rows[row].value);
      });
      for (const std::size_t row : ordered) store.record(study, to_trial(recording, row));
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
  Recording recording = to_recording(trials);
  if (recording.metrics.empty() && std::ranges::any_of(trials, lacks_time, &Trial::metrics)) {
    throw Error("a recording holds numbers, and this command prints none");
  }
  return recording;
}

}  // namespace ocltune
