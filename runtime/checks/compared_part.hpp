#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ocltune/runtime/plan_buffer.hpp"

namespace ocltune {

/// How many of a buffer's `bytes` count, for the configuration whose scope is given.
std::size_t leading_bytes(const CompareRule& rule, ElementType type, std::size_t bytes,
                          const Scope& scope);

/// Turns a buffer's content into the array that its rule compares element by element.
class ComparedPart {
 public:
  /// `rule` outlives it.
  ComparedPart(const CompareRule& rule, ElementType type, std::size_t bytes, const Scope& scope);

  /// The array's type, which for a sum is wider than the buffer's.
  ElementType type() const;
  /// Whether the array's elements stand where the buffer's do.
  bool keeps_places() const { return rule_.form == CompareRule::Form::elements; }

  /// `bytes` are the leading ones. Elements that are left out become zero in the array. Where
  /// places change, the scalars that equal `poison` become `marker` first. The result refers to
  /// `bytes` or to `storage`.
  std::string_view array(std::string_view bytes, std::string_view poison, std::string_view marker,
                         std::string& storage) const;

 private:
  const CompareRule& rule_;
  ElementType type_;
  /// For each element. Empty if none is left out.
  std::vector<bool> left_out_;
};

}  // namespace ocltune
