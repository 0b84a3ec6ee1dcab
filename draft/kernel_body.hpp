#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/problem/source/source_outline.hpp"

namespace ocltune {

/// What a kernel does with a pointer.
struct Access {
  bool reads = false;
  bool writes = false;
  /// With atomic additions.
  bool accumulates = false;
  /// It is passed on or copied, so there may be more.
  bool escapes = false;
  /// Each subscript, in elements.
  std::vector<Tokens> indices;
};

/// The function that gives an index for an axis: get_global_id ( 0 ).
Tokens id_call(const std::string& function, std::size_t axis);

/// Finds the common idioms in a kernel's text. It is no parser: what it does not know, it leaves
/// unanswered.
class KernelBody {
 public:
  /// Empty where a macro writes the kernel.
  KernelBody(const std::vector<Definition>& definitions, const std::string& kernel);

  const Tokens& tokens() const { return tokens_; }
  /// The kernel, and the macros, types and functions that it uses.
  const std::vector<const Definition*>& reached() const { return reached_; }
  /// Whether any of those holds these tokens in a row.
  bool mentions(const Tokens& sequence) const;
  /// The arguments of each call of a function or attribute.
  std::vector<std::vector<Tokens>> calls(const std::string& function) const;

  std::size_t dimensions() const;
  /// The ways in which it spells its global index: the call, and the variables that hold it.
  std::vector<Tokens> global_ids(std::size_t axis) const;
  /// The single tokens by which `value` is multiplied.
  Tokens multipliers(const Tokens& value) const;
  /// What `value` is kept below: X in each `value < X` and `value >= X`.
  std::vector<Tokens> limits(const Tokens& value) const;
  /// Whether some value is kept below `name`.
  bool is_limit(const std::string& name) const;
  /// What is first assigned to a variable.
  Tokens first_value(const std::string& variable) const;
  /// The dimensions of its first array in local memory.
  std::vector<Tokens> local_array() const;
  Access access(const std::string& pointer) const;

 private:
  const std::string& token(std::size_t at) const;
  std::vector<std::size_t> places(const Tokens& sequence) const;
  /// From `begin` to the first of `ends`, or of the brackets that close around it.
  Tokens operand(std::size_t begin, const Tokens& ends) const;
  std::vector<Tokens> arguments(std::size_t open) const;
  std::size_t enclosing_bracket(std::size_t at) const;
  void note_element_use(std::size_t begin, std::size_t end, Access& access) const;
  void note_pointer_use(std::size_t at, Access& access) const;

  std::vector<const Definition*> reached_;
  /// The whole definition, without casts to integers.
  Tokens tokens_;
  std::size_t body_ = 0;
};

}  // namespace ocltune
