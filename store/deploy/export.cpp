#include <algorithm>
#include <map>
#include <set>

#include "ocltune/base/files.hpp"
#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/runtime/json.hpp"
#include "ocltune/runtime/pick.hpp"
#include "ocltune/runtime/problem_match.hpp"
#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/store/deploy/merge.hpp"
#include "ocltune/store/deploy/problem_files.hpp"
#include "ocltune/store/deploy/transfer.hpp"
#include "ocltune/store/file_lock.hpp"

namespace ocltune {
namespace {

namespace fs = std::filesystem;

/// Constraints and the default may have been edited since, with no harm to the evidence.
void take_plan(BestEntry& entry, const Plan& plan) {
  Scope sizes = std::move(entry.plan.sizes);
  entry.plan = plan;
  entry.plan.sizes = std::move(sizes);
}

/// An entry of the same problem file, objective, sizes and device replaces a stale one.
std::vector<std::string> lineage_of(const BestEntry& entry) {
  std::vector<std::string> keys;
  for (const std::string& file : entry.problem_files) {
    keys.push_back(
        json_text({file, entry.objective, to_text(entry.plan.sizes), entry.device.identity()}));
  }
  return keys;
}

class Export {
 public:
  Export(Store& store, const ExportSettings& settings, fs::path folder)
      : store_(store), folder_(std::move(folder)), files_(folder_), pick_(settings.pick) {
    if (settings.problem != nullptr) named_ = blank_entry(*settings.problem, {});
  }

  ExportedBests run(std::vector<BestEntry> entries, std::vector<BestEntry> existing) {
    ExportedBests result;
    for (auto* list : {&entries, &existing}) {
      for (BestEntry& entry : *list) bring_up_to_date(entry);
    }
    result.stale = std::erase_if(entries, [](const BestEntry& entry) { return entry.stale; });
    result.added = entries.size();

    if (!entries.empty())
      std::erase_if(existing, [&](const BestEntry& old) { return is_replaced(old); });
    MergedBests merged(without_superseded(existing, entries));
    merged.add_failures(entries);
    merged.add_failures(failures_in_store_);
    for (const BestEntry& entry : entries) merged.add(entry, /*overwrite=*/false);
    result.entries = merged.entries();
    set_picks(entries, result.entries);
    return result;
  }

 private:
  void bring_up_to_date(BestEntry& entry) {
    const bool is_named = named_ && !why_stale(entry, *named_) &&
                          names_of(entry.plan.sizes) == names_of(named_->plan.sizes);
    const BestEntry* version = is_named ? &*named_ : files_.current_version(entry);
    entry.stale = version == nullptr && files_.is_stale(entry);
    if (version != nullptr) take_plan(entry, version->plan);
    // The store may know of failures, from a check, without holding an entry.
    const BestEntry& known_as = version != nullptr ? *version : entry;
    if (problems_seen_.insert(problem_id(known_as)).second) {
      failures_in_store_.push_back(with_relative_paths(known_as, folder_));
      failures_in_store_.back().failures =
          std::make_shared<const std::vector<KnownFailure>>(store_.failures_of(known_as));
    }
    entry = with_relative_paths(std::move(entry), folder_);
  }

  /// The latest export of a problem decides: by its pick, or else by its problem file's own goal.
  void set_picks(const std::vector<BestEntry>& added, std::vector<BestEntry>& all) {
    std::map<std::string, std::vector<const BestEntry*>> problems;
    for (const BestEntry& entry : added) problems[code_id(entry)].push_back(&entry);
    std::map<std::string, std::pair<std::string, std::string>> goals_and_picks;
    for (const auto& [code, entries] : problems) {
      auto& [goal, text] = goals_and_picks[code];
      if (!pick_.empty()) {
        goal = checked_pick(entries).goal;
        text = pick_;
      } else if (const BestEntry* file = files_.current_version(*entries.front())) {
        goal = text = file->objective;
      }
    }
    for (BestEntry& entry : all) {
      if (!is_trade_off(entry)) continue;
      const auto found = goals_and_picks.find(code_id(entry));
      if (found == goals_and_picks.end()) continue;
      entry.pick = is_same_goal(entry.objective, found->second.first) ? found->second.second : "";
    }
  }

  Pick checked_pick(const std::vector<const BestEntry*>& entries) const {
    Pick pick = require_pick(pick_, entries);
    const auto has_member = [&](const BestEntry* entry) {
      return is_same_goal(entry->objective, pick.goal) && !picked_members(*entry, pick).empty();
    };
    if (std::ranges::any_of(entries, has_member)) return pick;
    throw Error("nothing that was verified for " + pick.goal + " meets " + in_quotes(pick_));
  }

  /// Of a problem that a program builds, only the name tells that an entry is an earlier version.
  bool is_replaced(const BestEntry& entry) const {
    return named_ && named_->problem_files.empty() && entry.problem_files.empty() &&
           entry.plan.name == named_->plan.name && why_stale(entry, *named_);
  }

  static std::vector<BestEntry> without_superseded(std::vector<BestEntry> existing,
                                                   const std::vector<BestEntry>& entries) {
    std::set<std::string> renewed;
    for (const BestEntry& entry : entries) {
      for (std::string& key : lineage_of(entry)) renewed.insert(std::move(key));
    }
    std::erase_if(existing, [&](const BestEntry& entry) {
      return entry.stale && std::ranges::any_of(lineage_of(entry), [&](const std::string& key) {
               return renewed.contains(key);
             });
    });
    return existing;
  }

  Store& store_;
  fs::path folder_;
  ProblemFiles files_;
  std::string pick_;
  std::optional<BestEntry> named_;
  std::set<std::string> problems_seen_;
  std::vector<BestEntry> failures_in_store_;
};

}  // namespace

ExportedBests export_bests(Store& store, std::vector<BestEntry> entries,
                           const ExportSettings& settings) {
  if (!settings.file)
    return Export(store, settings, fs::current_path()).run(std::move(entries), {});
  const fs::path& file = *settings.file;
  // Two machines may add to one file at once.
  std::error_code missing;
  std::optional<FileLock> lock;
  if (!fs::is_other(file, missing)) lock.emplace(file);
  const bool merges =
      !settings.replace && fs::is_regular_file(file, missing) && !fs::is_empty(file, missing);
  std::vector<BestEntry> existing;
  try {
    if (merges) existing = read_bests_file(file);
  } catch (const Error& error) {
    throw Error(error.what() +
                std::string("; nothing can be added to it, but --replace starts afresh"));
  }
  const fs::path folder = fs::weakly_canonical(fs::absolute(file).parent_path());
  ExportedBests result = Export(store, settings, folder).run(std::move(entries), existing);
  // An empty file must not take the place of one that is in use.
  if (result.entries.empty()) return result;
  const std::string text = bests_file_text(result.entries);
  if (result.added == 0 && text == bests_file_text(existing)) return result;
  if (text.size() > max_bests_file_bytes) {
    throw Error(
        file.string() +
        " would be larger than the limit of 64 MiB; export each problem to a file of its own");
  }
  write_file(file, {text});
  result.is_written = true;
  return result;
}

}  // namespace ocltune
