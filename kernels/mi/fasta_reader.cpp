#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <utility>

#include "ocltune/base/text.hpp"
#include "ocltune/kernels/mi/alignment_builder.hpp"
#include "ocltune/kernels/mi/alignment_readers.hpp"

namespace ocltune::mi {
namespace {

/// Where a name such as "DYR_ECOLI/26-130" starts counting, if its range fits the residues.
std::size_t first_number(std::string_view name, std::size_t residues) {
  const std::size_t slash = name.rfind('/');
  if (slash == name.npos) return 1;
  std::size_t first = 0;
  std::size_t last = 0;
  const char* dash = std::from_chars(name.data() + slash + 1, name.end(), first).ptr;
  if (dash != name.end() && *dash == '-') std::from_chars(dash + 1, name.end(), last);
  return first > 0 && last + 1 == first + residues ? first : 1;
}

class FastaReader {
 public:
  FastaReader(LineReader& lines, Format format)
      : lines_(lines), drops_insertions_(format != Format::fasta), builder_(format) {}

  Alignment read() {
    while (lines_.advance()) {
      std::string_view line = lines_.text();
      for (; line.starts_with('\0'); line.remove_prefix(1)) {
        end_record();
        nul_line_ = lines_.number();
      }
      line = trimmed(line);
      if (line.empty() || line[0] == ';' || line[0] == '#') continue;
      if (line[0] == '>') {
        begin_record(first_word(line.substr(1)));
      } else if (state_ == State::sequence) {
        add_residues(line);
      } else if (state_ == State::between_records) {
        throw unknown_format(lines_);
      }
    }
    end_record();
    Alignment alignment = builder_.finish();
    alignment.annotations = annotations_;
    if (had_insertions_) alignment.residue_numbers = std::move(residue_numbers_);
    return alignment;
  }

 private:
  enum class State { between_records, sequence, annotation };

  /// HH-suite keeps structure and the consensus among the sequences. In plain FASTA, a name such as
  /// "aa_1" or "x_consensus" is more likely a sequence's.
  bool is_annotation(std::string_view name) {
    constexpr std::array known{"ss_pred", "ss_conf", "ss_dssp", "sa_dssp", "aa_pred", "aa_dssp"};
    if (name.starts_with("ss_") || name.starts_with("sa_") || name.starts_with("aa_")) {
      return drops_insertions_ || std::ranges::find(known, name) != known.end();
    }
    const bool is_first = !std::exchange(is_past_first_, true);
    return is_first && name.ends_with("_consensus") && (drops_insertions_ || annotations_ > 0);
  }

  void begin_record(std::string_view name) {
    end_record();
    state_ = is_annotation(name) ? State::annotation : State::sequence;
    if (state_ == State::annotation) check_limits(++annotations_, 0, lines_.number());
    sequence_.name = name;
    sequence_.line = lines_.number();
    sequence_.symbols.clear();
  }

  void add_residues(std::string_view line) {
    sequence_.append(line, lines_.number(), drops_insertions_);
    if (!drops_insertions_ || builder_.so_far().sequences > 0) return;
    for (const unsigned char character : line) {
      const bool is_residue = std::isalpha(character) != 0;
      first_residues_ += static_cast<int>(is_residue);
      if (std::islower(character) != 0 || character == '.' || std::isblank(character) != 0)
        continue;
      residue_numbers_.push_back(is_residue ? first_residues_ : 0);
    }
  }

  void end_record() {
    if (std::exchange(state_, State::between_records) != State::sequence) return;
    const Alignment& so_far = builder_.so_far();
    if (so_far.sequences == 0) {
      const std::size_t offset = first_number(sequence_.name, first_residues_) - 1;
      for (std::size_t& number : residue_numbers_) number += number == 0 ? 0 : offset;
    } else if (nul_line_ > 0 && so_far.symbols.compare(0, so_far.columns, sequence_.symbols) != 0) {
      // Searches of several databases for one query, which each starts with, are one alignment.
      throw error_at(nul_line_,
                     "another query's alignment follows the NUL with which MMseqs2 ends one; "
                     "split the file there");
    }
    nul_line_ = 0;
    had_insertions_ = had_insertions_ || sequence_.had_insertions;
    builder_.add(sequence_);
  }

  LineReader& lines_;
  bool drops_insertions_;
  AlignmentBuilder builder_;
  Sequence sequence_;
  State state_ = State::between_records;
  bool is_past_first_ = false;
  bool had_insertions_ = false;
  std::size_t annotations_ = 0;
  /// Of a NUL that no sequence has followed yet.
  std::size_t nul_line_ = 0;
  std::size_t first_residues_ = 0;
  std::vector<std::size_t> residue_numbers_;
};

}  // namespace

Alignment read_fasta(LineReader& lines, Format format) { return FastaReader(lines, format).read(); }

}  // namespace ocltune::mi
