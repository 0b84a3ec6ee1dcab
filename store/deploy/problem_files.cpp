#include "ocltune/store/deploy/problem_files.hpp"

#include <algorithm>

#include "ocltune/problem/problem_file.hpp"
#include "ocltune/store/deploy/known_bests.hpp"

namespace ocltune {
namespace {

/// Generating variants again would need their device, so the entry keeps its own, and takes the
/// values and constraints that the file has now.
BestEntry with_space_of(BestEntry entry, const SpaceSpec& current) {
  SpaceSpec& space = entry.plan.space;
  for (ParameterSpec& parameter : space.parameters) {
    const auto own = std::ranges::find(current.parameters, parameter.name, &ParameterSpec::name);
    if (own != current.parameters.end()) parameter = *own;
  }
  const auto is_known = [&](const std::string& name) {
    return std::ranges::count(current.parameters, name, &ParameterSpec::name) == 0 ||
           std::ranges::count(space.parameters, name, &ParameterSpec::name) > 0;
  };
  for (const Expression& constraint : current.constraints) {
    if (std::ranges::count(space.constraints, constraint.text(), &Expression::text) == 0 &&
        std::ranges::all_of(constraint.names(), is_known)) {
      space.constraints.push_back(constraint);
    }
  }
  return entry;
}

}  // namespace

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
    if (!version || names_of(entry.plan.sizes) != names_of(version->plan.sizes)) continue;
    if (!why_stale(entry, *version)) return &*version;
    if (entry.plan.generated && entry.plan.generated->original_id == problem_id(*version)) {
      return &with_variants_.emplace_back(with_space_of(entry, version->plan.space));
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
