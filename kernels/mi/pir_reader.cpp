#include <algorithm>
#include <array>

#include "ocltune/base/text.hpp"
#include "ocltune/kernels/mi/alignment_builder.hpp"
#include "ocltune/kernels/mi/alignment_readers.hpp"

namespace ocltune::mi {
namespace {

/// Modeller writes these between records.
bool is_comment(std::string_view line) { return line.starts_with("C;") || line.starts_with("R;"); }

bool is_header(std::string_view line) {
  constexpr std::array starts{">P1;", ">F1;", ">D1;", ">DL;", ">DC;",
                              ">RL;", ">RC;", ">N1;", ">N3;", ">XX;"};
  return std::ranges::find(starts, line.substr(0, 4)) != starts.end();
}

/// A line of description, which may be empty, and then residues up to a '*'.
void read_record(LineReader& lines, Sequence& sequence) {
  lines.advance();
  while (lines.advance()) {
    const std::string_view line = trimmed(lines.text());
    if (line.starts_with('>')) break;
    const bool is_last = line.ends_with('*');
    sequence.append(line.substr(0, line.size() - (is_last ? 1 : 0)), lines.number());
    if (is_last) return;
  }
  throw error_at(sequence.line, "the PIR record " + in_quotes(sequence.name) +
                                    " needs a line of description, then residues that end in '*'");
}

}  // namespace

bool opens_pir(std::string_view line) { return is_header(line) || is_comment(line); }

Alignment read_pir(LineReader& lines) {
  AlignmentBuilder builder(Format::pir);
  while (lines.advance()) {
    const std::string_view line = trimmed(lines.text());
    if (line.empty() || is_comment(line)) continue;
    if (!is_header(line)) throw error_at(lines.number(), "expected a PIR record, as in '>P1;NAME'");
    Sequence sequence{std::string(first_word(line.substr(4))), lines.number()};
    read_record(lines, sequence);
    builder.add(sequence);
  }
  return builder.finish();
}

}  // namespace ocltune::mi
