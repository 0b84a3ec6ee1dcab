#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ocltune/runtime/best_entry.hpp"

namespace ocltune {

/// The one part of an identity that is a path and no hash: the folder in which a command runs.
constexpr const char* folder_part = "folder";
/// The part that a limit on `error` adds, which may come from the command line.
constexpr const char* error_limit_part = "error_limit";

/// Version 1 recorded only the source and the launches of a problem.
inline bool is_version_1(const BestEntry& entry) { return entry.identity.parts.empty(); }

/// Its outputs were compared with nothing. A command has none, and checks itself by failing.
inline bool is_unchecked_kernel(const BestEntry& entry) {
  return !entry.outputs_checked && entry.device.type != "host";
}

/// The entry's sizes, with those of `changes` that it has.
Scope with_sizes_of(const BestEntry& entry, const Scope& changes);

/// Identifies the name, source and launches alone.
std::string code_id(const BestEntry& entry);

/// The first part in which two identities differ, or "headers". Empty if there is none.
std::string differing_part(const ProblemIdentity& left, const ProblemIdentity& right);

/// For entries of one code_id(): whether they are of one problem, as far as they record it.
bool may_be_same_problem(const BestEntry& left, const BestEntry& right);

/// The entry with its paths as a file of bests in `folder` holds them: relative to that folder,
/// and, where they lie outside it, cut to their ends.
BestEntry with_relative_paths(BestEntry entry, const std::filesystem::path& folder);

/// "NAME", or "NAME@WHICH", where WHICH ends a problem file's path or starts a problem_id().
bool answers_to(const BestEntry& entry, std::string_view name);

/// Says that `name` stands for the problems of all these entries, and how to choose one.
std::string ambiguity_text(std::string_view name, const std::vector<const BestEntry*>& choices);

}  // namespace ocltune
