#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ocltune/runtime/element_type.hpp"

namespace ocltune {

/// Names, numbers and operators.
using Tokens = std::vector<std::string>;
using TokenSpan = std::span<const std::string>;

Tokens tokens_of(std::string_view code);
bool is_name_token(const std::string& token);
/// Nothing unless the token names a built-in scalar or vector type.
std::optional<ElementType> find_element_type(const std::string& token);
/// The index of the bracket that closes the one at `open`; the size, if none does.
std::size_t closing_bracket(TokenSpan tokens, std::size_t open);

/// Something at the top level of a source, in any branch of the preprocessor.
struct Definition {
  enum class Kind { macro, function, type, other };
  Kind kind = Kind::other;
  /// Empty for `other`.
  std::string name;
  /// The whole text; of a macro, what follows its name.
  Tokens tokens;
  /// Of each #if, #elif and #else around it and within it, beginning with the keyword.
  std::vector<Tokens> conditions;
};

/// From text without comments.
std::vector<Definition> outline(std::string_view code);

/// The definitions of `name`, then all that they may use, directly or not. Empty if there is none.
std::vector<const Definition*> reachable_from(const std::vector<Definition>& all,
                                              const std::string& name);

}  // namespace ocltune
