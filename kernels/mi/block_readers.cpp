// Stockholm and Clustal: blocks of "NAME RESIDUES" lines, each block continuing the last.

#include <algorithm>
#include <unordered_map>

#include "ocltune/base/text.hpp"
#include "ocltune/kernels/mi/alignment_builder.hpp"
#include "ocltune/kernels/mi/alignment_readers.hpp"

namespace ocltune::mi {
namespace {

constexpr std::string_view blanks = " \t";

/// A name that occurs twice in a block is two sequences.
class Blocks {
 public:
  void end_block() {
    if (next_ > 0) ++block_;
    next_ = 0;
    is_in_order_ = true;
  }

  void add(std::string_view name, std::string_view residues, std::size_t line) {
    const std::size_t index = find(name);
    if (index == sequences_.size()) {
      check_limits(index + 1, residues_, line);
      sequences_.push_back({std::string(name), line});
      last_blocks_.emplace_back();
    }
    last_blocks_[index] = block_;
    next_ = index + 1;
    Sequence& sequence = sequences_[index];
    residues_ -= sequence.symbols.size();
    sequence.append(residues, line);
    residues_ += sequence.symbols.size();
    check_limits(sequences_.size(), residues_, line);
  }

  bool empty() const { return sequences_.empty(); }

  Alignment finish(Format format) {
    end_block();
    if (block_ == 1) refuse_unseparated_blocks();
    return join(sequences_, format);
  }

 private:
  struct Namesakes {
    std::vector<std::size_t> sequences;
    std::size_t block = 0;
    /// How many of them that block has continued.
    std::size_t continued = 0;
  };

  /// The number of sequences, for a new one. Blocks nearly always keep the first one's order.
  std::size_t find(std::string_view name) {
    if (block_ == 0) return sequences_.size();
    is_in_order_ = is_in_order_ && next_ < sequences_.size() && sequences_[next_].name == name;
    if (is_in_order_) return next_;
    for (; indexed_ < sequences_.size(); ++indexed_) {
      by_name_[sequences_[indexed_].name].sequences.push_back(indexed_);
    }
    Namesakes& namesakes = by_name_[std::string(name)];
    if (namesakes.block != block_) namesakes.continued = 0;
    namesakes.block = block_;
    for (; namesakes.continued < namesakes.sequences.size(); ++namesakes.continued) {
      const std::size_t index = namesakes.sequences[namesakes.continued];
      if (last_blocks_[index] != block_) return index;
    }
    return sequences_.size();
  }

  /// The names "a b a b" in a file's only block are more likely two blocks than four sequences.
  void refuse_unseparated_blocks() const {
    const auto again = std::ranges::find(sequences_.begin() + 1, sequences_.end(),
                                         sequences_[0].name, &Sequence::name);
    const auto period = static_cast<std::size_t>(again - sequences_.begin());
    if (again == sequences_.end() || period == 1 || sequences_.size() % period != 0) return;
    for (std::size_t index = period; index < sequences_.size(); ++index) {
      if (sequences_[index].name != sequences_[index - period].name) return;
    }
    throw error_at(again->line, in_quotes(again->name) +
                                    " and every other name occur twice in one block; put an empty "
                                    "line between blocks");
  }

  std::vector<Sequence> sequences_;
  /// For each sequence, the block that last continued it.
  std::vector<std::size_t> last_blocks_;
  std::unordered_map<std::string, Namesakes> by_name_;
  std::size_t indexed_ = 0;
  std::size_t block_ = 0;
  std::size_t next_ = 0;
  bool is_in_order_ = true;
  std::size_t residues_ = 0;
};

std::string_view without_residue_count(std::string_view line) {
  const std::size_t last = line.find_last_not_of("0123456789");
  const bool has_count = last != line.npos && blanks.find(line[last]) != line.npos;
  return has_count ? trimmed(line.substr(0, last)) : line;
}

}  // namespace

bool opens_stockholm(std::string_view line) {
  return line.starts_with('#') && line.find("STOCKHOLM") != line.npos;
}

Alignment read_stockholm(LineReader& lines) {
  Blocks blocks;
  bool ended = false;
  while (lines.advance()) {
    const std::string_view line = trimmed(lines.text());
    if (line.empty()) {
      blocks.end_block();
    } else if (ended) {
      // MMseqs2 ends each entry of a database with a NUL.
      if (line == std::string_view("\0", 1)) continue;
      throw error_at(lines.number(), "more follows the closing '//'; give one alignment a file");
    } else if (line == "//") {
      ended = true;
    } else if (line[0] != '#') {
      const std::string_view name = first_word(line);
      blocks.add(name, line.substr(name.size()), lines.number());
    }
  }
  if (!ended) throw error_at(lines.number(), "the closing '//' is missing; is the file cut short?");
  return blocks.finish(Format::stockholm);
}

bool opens_clustal(std::string_view line) {
  const auto holds = [&](std::string_view words) { return line.find(words) != line.npos; };
  if (line.starts_with('>')) return false;
  return line.starts_with("CLUSTAL") || holds("multiple sequence alignment") ||
         holds("alignment in ClustalW format");
}

Alignment read_clustal(LineReader& lines) {
  Blocks blocks;
  // Kalign takes the whole of a FASTA header as the name.
  bool names_hold_spaces = false;
  while (lines.advance()) {
    std::string_view line = trimmed(lines.text());
    // The line that marks conserved columns closes a block, as an empty one does.
    if (line.find_first_not_of("*:. \t") == line.npos) {
      blocks.end_block();
    } else if (blocks.empty() && opens_clustal(line)) {
      names_hold_spaces = line.starts_with("Kalign");
    } else {
      line = without_residue_count(line);
      const std::string_view name =
          names_hold_spaces ? trimmed(line.substr(0, line.find_last_of(blanks))) : first_word(line);
      blocks.add(name, line.substr(name.size()), lines.number());
    }
  }
  return blocks.finish(Format::clustal);
}

}  // namespace ocltune::mi
