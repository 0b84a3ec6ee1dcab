#include "ocltune/kernels/mi/alignment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <unordered_map>
#include <vector>

#include "ocltune/base/files.hpp"
#include "ocltune/base/text.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::mi {
namespace {

constexpr std::size_t max_file_bytes = 2048 * mebibyte;
constexpr std::string_view blanks = " \t";

/// What a character stands for: a symbol, or one of the two values below.
using Codes = std::array<std::uint8_t, 256>;
constexpr std::uint8_t dropped = 0x40;
constexpr std::uint8_t refused = 0x80;

constexpr Codes make_codes(bool drop_insertions) {
  Codes codes{};
  codes.fill(refused);
  for (const unsigned char gap : std::string_view("-.~*?")) codes[gap] = 0;
  for (const unsigned char blank : blanks) codes[blank] = dropped;
  for (std::uint8_t letter = 0; letter < 26; ++letter) {
    codes['A' + letter] = letter + 1;
    codes['a' + letter] = drop_insertions ? dropped : letter + 1;
  }
  if (drop_insertions) codes['.'] = dropped;
  return codes;
}
constexpr Codes every_column = make_codes(false);
constexpr Codes match_columns = make_codes(true);

std::string_view first_word(std::string_view text) {
  text = trimmed(text);
  return text.substr(0, text.find_first_of(blanks));
}

class Lines {
 public:
  explicit Lines(std::string_view file)
      : rest_(file), line_end_(file.find('\n') == std::string_view::npos ? '\r' : '\n') {}

  bool advance() {
    if (rest_.empty()) return false;
    text = rest_.substr(0, rest_.find(line_end_));
    rest_.remove_prefix(std::min(text.size() + 1, rest_.size()));
    while (text.ends_with('\r')) text.remove_suffix(1);
    ++number;
    return true;
  }

  std::string_view text;
  std::size_t number = 0;

 private:
  std::string_view rest_;
  char line_end_;
};

struct Record {
  std::string_view name;
  std::size_t line = 0;
  std::string symbols;
};

void append(Record& record, std::string_view residues, const Codes& codes, std::size_t line) {
  const std::size_t before = record.symbols.size();
  record.symbols.resize(before + residues.size());
  char* next = record.symbols.data() + before;
  for (const unsigned char character : residues) {
    const std::uint8_t code = codes[character];
    if (code == refused) {
      throw Error(
          fmt::format("line {}: sequence '{}' holds {}; use only letters, and - . ~ * ? for gaps",
                      line, record.name,
                      std::isprint(character) != 0 ? fmt::format("'{:c}'", character)
                                                   : fmt::format("the byte 0x{:02X}", character)));
    }
    *next = static_cast<char>(code);
    next += code != dropped;
  }
  record.symbols.resize(next - record.symbols.data());
}

/// HH-suite keeps secondary structure and the consensus among the sequences.
bool is_annotation(const Record& record) {
  constexpr std::array names{"ss_pred", "ss_conf", "ss_dssp", "sa_dssp", "aa_pred", "aa_dssp"};
  return std::ranges::find(names, record.name) != names.end();
}

std::vector<Record> fasta_records(Lines lines, bool drop_insertions) {
  std::vector<Record> records;
  bool in_annotation = false;
  while (lines.advance()) {
    const std::string_view line = trimmed(lines.text);
    if (line.empty() || line[0] == ';' || line[0] == '#') continue;
    if (line[0] == '>') {
      const Record record{first_word(line.substr(1)), lines.number};
      in_annotation = drop_insertions && is_annotation(record);
      if (!in_annotation) records.push_back(record);
    } else if (!in_annotation) {
      if (records.empty()) {
        throw Error(fmt::format("line {}: expected '>NAME', '# STOCKHOLM' or 'CLUSTAL' first",
                                lines.number));
      }
      append(records.back(), line, drop_insertions ? match_columns : every_column, lines.number);
    }
  }
  return records;
}

/// Stockholm and Clustal: blocks of "NAME RESIDUES" lines, each block continuing the last.
class Blocks {
 public:
  void end_block() { ++block_; }

  void add(std::string_view name, std::string_view residues, std::size_t line) {
    // A name that occurs twice in a block is two sequences.
    Uses& uses = uses_[name];
    if (uses.block != block_) uses = {std::move(uses.records), block_, 0};
    if (uses.in_block == uses.records.size()) {
      uses.records.push_back(records_.size());
      records_.push_back({name, line});
    }
    append(records_[uses.records[uses.in_block++]], residues, every_column, line);
  }

  bool empty() const { return records_.empty(); }

  std::vector<Record> finish() {
    const auto repeats = [](const auto& named) { return named.second.records.size() > 1; };
    if (uses_.size() > 1 && std::ranges::all_of(uses_, repeats)) {
      const Record& again = records_[uses_.at(records_[0].name).records[1]];
      throw Error(
          fmt::format("line {}: '{}' and every other name occur twice in one block; put an empty "
                      "line between blocks",
                      again.line, again.name));
    }
    return std::move(records_);
  }

 private:
  struct Uses {
    std::vector<std::size_t> records;
    std::size_t block = 0;
    std::size_t in_block = 0;
  };
  std::unordered_map<std::string_view, Uses> uses_;
  std::vector<Record> records_;
  std::size_t block_ = 0;
};

std::vector<Record> stockholm_records(Lines lines) {
  Blocks blocks;
  bool ended = false;
  while (lines.advance()) {
    const std::string_view line = trimmed(lines.text);
    if (line.empty()) {
      blocks.end_block();
    } else if (ended) {
      throw Error(fmt::format("line {}: more follows the closing '//'; give one alignment a file",
                              lines.number));
    } else if (line == "//") {
      ended = true;
    } else if (line[0] != '#') {
      const std::string_view name = first_word(line);
      blocks.add(name, line.substr(name.size()), lines.number);
    }
  }
  if (!ended) {
    throw Error(
        fmt::format("line {}: the closing '//' is missing; is the file cut short?", lines.number));
  }
  return blocks.finish();
}

bool is_clustal_header(std::string_view line) {
  return line.starts_with("CLUSTAL") ||
         (!line.starts_with('>') && line.find("multiple sequence alignment") != line.npos);
}

std::vector<Record> clustal_records(Lines lines) {
  Blocks blocks;
  while (lines.advance()) {
    const std::string_view line = trimmed(lines.text);
    // The line that marks conserved columns closes a block, as an empty one does.
    if (line.find_first_not_of("*:. \t") == line.npos) {
      blocks.end_block();
    } else if (!blocks.empty() || !is_clustal_header(line)) {
      const std::string_view name = first_word(line);
      std::string_view residues = line.substr(name.size());
      const std::size_t count_start = residues.find_last_not_of("0123456789");
      if (count_start != line.npos && blanks.find(residues[count_start]) != line.npos) {
        residues = residues.substr(0, count_start);
      }
      blocks.add(name, residues, lines.number);
    }
  }
  return blocks.finish();
}

Format format_by_first_line(Lines lines) {
  while (lines.advance() && trimmed(lines.text).empty()) {
  }
  const std::string_view line = trimmed(lines.text);
  if (line.starts_with('#') && line.find("STOCKHOLM") != line.npos) return Format::stockholm;
  return is_clustal_header(line) ? Format::clustal : Format::fasta;
}

Alignment join(const std::vector<Record>& records, Format format) {
  if (records.empty()) throw Error("holds no sequences");
  Alignment alignment{records.size(), records[0].symbols.size()};
  for (const Record& record : records) {
    if (record.symbols.size() == alignment.columns) continue;
    const bool drops = format == Format::a2m || format == Format::a3m;
    throw Error(fmt::format(
        "line {}: sequence '{}' has {} columns{}, but '{}' has {}; align the sequences first{}",
        record.line, record.name, record.symbols.size(), drops ? " without its insertions" : "",
        records[0].name, alignment.columns,
        format == Format::fasta ? ", or name the file .a3m if lower case marks insertions" : ""));
  }
  check_shape(alignment.sequences, alignment.columns);
  alignment.symbols.reserve(alignment.sequences * alignment.columns);
  for (const Record& record : records) alignment.symbols += record.symbols;
  return alignment;
}

std::string lower_extension(const std::filesystem::path& file) {
  std::string extension = file.extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(letter));
  return extension == ".gz" ? lower_extension(file.stem()) : extension;
}

}  // namespace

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
  const std::vector<std::string> names{"fasta", "a2m", "a3m", "stockholm", "clustal"};
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw unknown_name("format", name, names);
  return static_cast<Format>(found - names.begin());
}

Alignment parse_alignment(std::string_view text, std::optional<Format> format) {
  const Lines lines(text);
  if (!format) format = format_by_first_line(lines);
  if (format == Format::stockholm) return join(stockholm_records(lines), *format);
  if (format == Format::clustal) return join(clustal_records(lines), *format);
  return join(fasta_records(lines, format != Format::fasta), *format);
}

Alignment read_alignment(const std::filesystem::path& file, std::optional<Format> format) {
  const std::string extension = lower_extension(file);
  if (!format && (extension == ".a2m" || extension == ".a3m")) {
    format = parse_format(extension.substr(1));
  }
  const std::string text = read_text(file, max_file_bytes);
  return at_place(file.string(), [&] { return parse_alignment(text, format); });
}

}  // namespace ocltune::mi
