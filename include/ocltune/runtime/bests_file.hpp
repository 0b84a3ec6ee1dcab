#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ocltune/runtime/best_entry.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {

constexpr int bests_file_version = 2;
constexpr std::size_t max_bests_file_bytes = std::size_t{64} << 20;

/// The entries of one version of a problem: one problem_id() and objective.
/// Never empty. The latest comes first, and its plan stands for all.
using ProblemBests = std::vector<BestEntry>;

/// The file comes from a later ocltune.
class NewerFormat : public Error {
 public:
  using Error::Error;
};

/// Throws Error, naming the key.
std::vector<ProblemBests> parse_bests_file(std::string_view text);

/// The same entries give the same bytes, in whatever order they come. The paths of problem files
/// are written relative to the current folder.
std::string bests_file_text(std::vector<BestEntry> entries);

void sort_latest_first(std::vector<BestEntry>& entries);

}  // namespace ocltune
