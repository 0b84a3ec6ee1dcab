#include "ocltune/kernels/mi/alignment_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "ocltune/base/text.hpp"
#include "ocltune/base/text_stream.hpp"

namespace ocltune::mi {
namespace {

/// What a character stands for: a symbol, or one of the three values below.
using Codes = std::array<std::uint8_t, 256>;
constexpr std::uint8_t blank = 0x20;
constexpr std::uint8_t insertion = 0x40;
constexpr std::uint8_t refused = 0x80;

constexpr Codes make_codes(bool drop_insertions) {
  Codes codes{};
  codes.fill(refused);
  // MACSE marks a frameshift with '!'.
  for (const unsigned char gap : std::string_view("-.~*?!")) codes[gap] = 0;
  codes[' '] = codes['\t'] = blank;
  for (std::uint8_t letter = 0; letter < 26; ++letter) {
    codes['A' + letter] = letter + 1;
    codes['a' + letter] = drop_insertions ? insertion : letter + 1;
  }
  if (drop_insertions) codes['.'] = insertion;
  return codes;
}
constexpr Codes every_column = make_codes(false);
constexpr Codes match_columns = make_codes(true);

Error past_limit(std::size_t line, std::string_view what) {
  return error_at(line, fmt::format("the alignment has too many {}; it needs 1 to {} sequences, 1 "
                                    "to {} columns, and at most {} residues",
                                    what, max_sequences, max_columns, max_residues));
}

}  // namespace

Error error_at(std::size_t line, const std::string& cause) {
  return Error(fmt::format("line {}: {}", line, cause));
}

std::string_view first_word(std::string_view text) {
  text = trimmed(text);
  return {text.begin(), std::ranges::find_if(text, [](char c) { return c == ' ' || c == '\t'; })};
}

void check_limits(std::size_t sequences, std::size_t residues, std::size_t line) {
  if (sequences > max_sequences) throw past_limit(line, "sequences");
  if (residues > max_residues) throw past_limit(line, "residues");
}

void Sequence::append(std::string_view residues, std::size_t at_line, bool drop_insertions) {
  const Codes& codes = drop_insertions ? match_columns : every_column;
  const std::size_t before = symbols.size();
  symbols.resize(before + residues.size());
  char* next = symbols.data() + before;
  std::uint8_t met = 0;
  for (const unsigned char character : residues) {
    const std::uint8_t code = codes[character];
    met |= code;
    *next = static_cast<char>(code);
    next += static_cast<int>(code < blank);
  }
  symbols.resize(next - symbols.data());
  had_insertions = had_insertions || (met & insertion) != 0;
  if ((met & refused) != 0) {
    const unsigned char bad =
        *std::ranges::find(residues, refused, [&](unsigned char c) { return codes[c]; });
    throw error_at(at_line,
                   fmt::format("sequence {} holds {}; use only letters, and - . ~ * ? ! for gaps",
                               in_quotes(name),
                               std::isprint(bad) != 0 ? fmt::format("'{:c}'", bad)
                                                      : fmt::format("the byte 0x{:02X}", bad)));
  }
  if (symbols.size() > max_columns) throw past_limit(at_line, "columns");
}

void AlignmentBuilder::add(const Sequence& sequence) {
  if (alignment_.sequences == 0) {
    first_name_ = sequence.name;
    alignment_.columns = sequence.symbols.size();
  }
  if (sequence.symbols.size() != alignment_.columns) {
    const bool drops = format_ == Format::a2m || format_ == Format::a3m;
    throw error_at(
        sequence.line,
        fmt::format(
            "sequence {} has {} columns{}, but {} has {}; align the sequences first{}",
            in_quotes(sequence.name), sequence.symbols.size(),
            drops ? " without its insertions" : "", in_quotes(first_name_), alignment_.columns,
            format_ == Format::fasta ? ", or name the file .a3m if lower case marks insertions"
                                     : ""));
  }
  ++alignment_.sequences;
  check_limits(alignment_.sequences, alignment_.sequences * alignment_.columns, sequence.line);
  append_within(alignment_.symbols, sequence.symbols, max_residues);
}

Alignment AlignmentBuilder::finish() {
  if (alignment_.sequences == 0) throw Error("holds no sequences");
  check_shape(alignment_.sequences, alignment_.columns);
  return std::move(alignment_);
}

Alignment join(std::vector<Sequence>& sequences, Format format) {
  AlignmentBuilder builder(format);
  for (Sequence& sequence : sequences) {
    builder.add(sequence);
    std::string().swap(sequence.symbols);
  }
  return builder.finish();
}

}  // namespace ocltune::mi
