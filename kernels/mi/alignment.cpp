#include "ocltune/kernels/mi/alignment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "ocltune/base/files.hpp"
#include "ocltune/base/text.hpp"
#include "ocltune/kernels/mi/alignment_builder.hpp"
#include "ocltune/kernels/mi/alignment_readers.hpp"

namespace ocltune::mi {
namespace {

constexpr std::size_t max_file_bytes = 2048 * mebibyte;
constexpr std::size_t most_preamble_lines = 200;

/// Stays before the first line that holds anything, and returns it.
std::string_view first_line(LineReader& lines) {
  while (lines.advance()) {
    if (trimmed(lines.text()).empty()) continue;
    lines.put_back();
    return trimmed(lines.text());
  }
  return "";
}

/// On standard output, Kalign's licence and log come before its alignment.
void skip_kalign_log(LineReader& lines) {
  const std::string_view first = first_line(lines);
  if (!first.starts_with("Kalign") || opens_clustal(first)) return;
  lines.advance();
  while (lines.number() < most_preamble_lines && lines.advance()) {
    if (lines.text().starts_with("Kalign (") || lines.text().starts_with('>') ||
        lines.text().starts_with("!!")) {
      return lines.put_back();
    }
  }
}

Format format_by_first_line(std::string_view line) {
  if (opens_stockholm(line)) return Format::stockholm;
  if (opens_clustal(line)) return Format::clustal;
  if (opens_pir(line)) return Format::pir;
  return opens_phylip(line) ? Format::phylip : Format::fasta;
}

Error unread_format(std::string_view name, std::string_view converter) {
  return Error(fmt::format("this looks like {}, which ocltune does not read; convert it with `{}`",
                           name, converter));
}

Alignment read_lines(LineReader lines, std::optional<Format> format) {
  skip_kalign_log(lines);
  const std::string_view first = first_line(lines);
  if (first.find('\0', 1) != first.npos) throw Error("is binary or UTF-16; save it as UTF-8 text");
  if (first.starts_with('#') && loose_name(first_word(first)) == "nexus") {
    throw unread_format("NEXUS", "seqret -osformat fasta IN OUT");
  }
  if (!format) format = format_by_first_line(first);
  switch (*format) {
    case Format::stockholm:
      return read_stockholm(lines);
    case Format::clustal:
      return read_clustal(lines);
    case Format::pir:
      return read_pir(lines);
    case Format::phylip:
      return read_phylip(lines);
    default:
      return read_fasta(lines, *format);
  }
}

std::string lower_extension(const std::filesystem::path& file) {
  std::string extension = file.extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(letter));
  return extension == ".gz" ? lower_extension(file.stem()) : extension;
}

}  // namespace

Error unknown_format(LineReader& lines) {
  const std::size_t number = lines.number();
  const auto is_named_row = [](std::string_view line) {
    const std::string_view residues = trimmed(line.substr(first_word(line).size()));
    return !residues.empty() && std::ranges::all_of(residues, [](unsigned char c) {
      return std::isalpha(c) != 0 || c == '-' || c == '.' || c == '_';
    });
  };
  std::size_t named_rows = 0;
  std::size_t other_rows = 0;
  do {
    const std::string_view line = trimmed(lines.text());
    if (line.find("MSF:") != line.npos)
      return unread_format("MSF", "seqret -osformat fasta IN OUT");
    if (!line.empty() && line[0] != '#') ++(is_named_row(line) ? named_rows : other_rows);
  } while (lines.number() < number + most_preamble_lines && lines.advance());
  if (named_rows > other_rows) return unread_format("SELEX", "esl-reformat afa IN > OUT");
  return error_at(number,
                  "expected '>NAME', or the first line of Stockholm, Clustal, PIR or PHYLIP");
}

void check_shape(std::size_t sequences, std::size_t columns) {
  if (sequences == 0 || columns == 0 || sequences > max_sequences || columns > max_columns ||
      sequences * columns > max_residues) {
    throw Error(fmt::format(
        "the alignment has {} sequences of {} columns; it needs 1 to {} sequences, 1 to {} "
        "columns, and at most {} residues",
        sequences, columns, max_sequences, max_columns, max_residues));
  }
}

Format parse_format(std::string_view name) {
  const std::vector<std::string> names{"fasta",   "a2m", "a3m",   "stockholm",
                                       "clustal", "pir", "phylip"};
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw unknown_name("format", name, names);
  return static_cast<Format>(found - names.begin());
}

Alignment parse_alignment(std::string_view text, std::optional<Format> format) {
  return read_lines(LineReader([&] { return std::exchange(text, ""); }), format);
}

Alignment read_alignment(const std::filesystem::path& file, std::optional<Format> format) {
  const std::string extension = lower_extension(file);
  if (!format && (extension == ".a2m" || extension == ".a3m")) {
    format = parse_format(extension.substr(1));
  }
  TextStream stream(file, max_file_bytes);
  return at_place(file.string(), [&] {
    return read_lines(LineReader([&] { return stream.next_piece(); }), format);
  });
}

}  // namespace ocltune::mi
