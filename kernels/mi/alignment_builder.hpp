#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ocltune/kernels/mi/alignment.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::mi {

/// "line LINE: CAUSE"
Error error_at(std::size_t line, const std::string& cause);
std::string_view first_word(std::string_view text);

/// Throws Error as soon as an alignment that is being read passes a limit.
void check_limits(std::size_t sequences, std::size_t residues, std::size_t line);

/// One sequence of a file.
struct Sequence {
  std::string name;
  /// Where it starts.
  std::size_t line = 0;
  std::string symbols;
  bool had_insertions = false;

  /// Insertions are lower case and dots. Throws Error for a character that is neither a residue
  /// nor a gap, and past the limit on columns.
  void append(std::string_view residues, std::size_t at_line, bool drop_insertions = false);
};

/// Gathers whole sequences, and refuses the first that does not fit.
class AlignmentBuilder {
 public:
  explicit AlignmentBuilder(Format format) : format_(format) {}

  void add(const Sequence& sequence);
  const Alignment& so_far() const { return alignment_; }
  /// Throws Error for an empty alignment.
  Alignment finish();

 private:
  Format format_;
  std::string first_name_;
  Alignment alignment_;
};

/// Empties the sequences as it goes, so that their residues are never all held twice.
Alignment join(std::vector<Sequence>& sequences, Format format);

}  // namespace ocltune::mi
