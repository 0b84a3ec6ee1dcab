#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "ocltune/problem/source/source_outline.hpp"

namespace ocltune {

/// `list` has its words between spaces.
bool is_one_of(const std::string& word, std::string_view list);

/// Finds the names that a source may declare at its top level, also through macros.
class TopLevelNames {
 public:
  explicit TopLevelNames(const std::vector<Definition>& definitions);

  const std::set<std::string>& names() const { return names_; }
  /// False if the source may declare a name that it pastes together, or one that is a macro in
  /// another branch.
  bool are_all_known() const { return are_all_known_; }
  /// Whether `token` stands in a macro that `words` use, directly or not.
  bool reach(TokenSpan words, const std::string& token) const;

 private:
  void scan(TokenSpan tokens, TokenSpan macro_parameters);
  bool may_hold_names(TokenSpan tokens, std::size_t open) const;
  void add(const std::string& name);
  bool declares_unknown_name(const Definition& definition) const;

  std::map<std::string, std::vector<Definition>> macros_;
  std::set<std::string> followed_;
  std::set<std::string> names_;
  bool are_all_known_ = true;
};

}  // namespace ocltune
