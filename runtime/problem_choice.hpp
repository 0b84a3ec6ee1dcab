#pragma once

#include <span>
#include <string>
#include <string_view>

#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/runtime/pick.hpp"

namespace ocltune {

/// The problem that an application means by a name and a source.
struct ChosenProblem {
  /// Its entries, the one whose plan stands for all coming first. Empty if the name is unknown.
  ProblemBests entries;
  /// Set where the entries only lend their plan, for its default.
  std::string why_untuned;
  /// The application's pick, or else the file's.
  std::optional<Pick> pick;
  /// The entries are current, but trade-offs. Their evidence still holds for the default.
  bool lacks_pick = false;
};

/// Throws Error, naming the choices, where several problems fit, and a StatusError for a
/// pick that the problem does not offer.
ChosenProblem choose_problem(std::span<const ProblemBests> problems, std::string_view name,
                             const std::string& source_hash, std::string_view pick = {});

}  // namespace ocltune
