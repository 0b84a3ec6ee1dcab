#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ocltune/space/error.hpp"
#include "ocltune/space/value.hpp"

namespace ocltune {

struct Token {
  /// Keywords count as symbols.
  enum class Kind : std::uint8_t { end, literal, name, symbol };

  Kind kind = Kind::end;
  std::string_view text;
  std::size_t offset = 0;
  Value literal;
};

/// The first token at or after `offset`.
Token read_token(std::string_view text, std::size_t offset);

Error syntax_error(std::size_t offset, const std::string& cause);

}  // namespace ocltune
