#include "ocltune/store/deploy/problem_files.hpp"

#include <algorithm>

#include "ocltune/problem/problem_file.hpp"
#include "ocltune/store/deploy/known_bests.hpp"

namespace ocltune {

bool ProblemFiles::names(const BestEntry& entry, const std::string& file) const {
  return std::ranges::any_of(entry.problem_files,
                             [&](const std::string& named) { return folder_ / named == file; });
}

const std::optional<BestEntry>& ProblemFiles::read(const std::string& file) {
  const auto [version, is_new] = versions_.try_emplace(folder_ / file);
  if (std::error_code missing;
      is_new && std::filesystem::is_regular_file(version->first, missing)) {
    try {
      version->second = blank_entry(read_problem_file(version->first), {});
    } catch (const Error&) {
      // It says nothing of the entry, which stays as it was verified.
    }
  }
  return version->second;
}

const BestEntry* ProblemFiles::current_version(const BestEntry& entry) {
  for (const std::string& file : entry.problem_files) {
    const std::optional<BestEntry>& version = read(file);
    if (version && !why_stale(entry, *version) &&
        names_of(entry.plan.sizes) == names_of(version->plan.sizes)) {
      return &*version;
    }
  }
  return nullptr;
}

bool ProblemFiles::is_stale(const BestEntry& entry) {
  if (current_version(entry) != nullptr) return false;
  return entry.stale || std::ranges::any_of(entry.problem_files, [&](const std::string& file) {
           return read(file).has_value();
         });
}

}  // namespace ocltune
