// A PHYLIP file says neither whether it is interleaved, nor whether a name ends at a space or after
// ten characters. All four readings are followed, and only those that fit its header survive.

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <sstream>

#include "ocltune/base/text.hpp"
#include "ocltune/kernels/mi/alignment_builder.hpp"
#include "ocltune/kernels/mi/alignment_readers.hpp"

namespace ocltune::mi {
namespace {

struct Shape {
  std::size_t sequences = 0;
  std::size_t columns = 0;
};

/// Letters for options may follow the two numbers.
std::optional<Shape> shape_in(std::string_view line) {
  std::istringstream words{std::string(line.substr(0, 200))};
  Shape shape;
  if (line.find('-') == line.npos && words >> shape.sequences >> shape.columns) return shape;
  return std::nullopt;
}

class Reading {
 public:
  Reading(Shape shape, bool is_interleaved, bool has_fixed_names)
      : shape_(shape), is_interleaved_(is_interleaved), has_fixed_names_(has_fixed_names) {}

  void add(std::string_view line, std::size_t number) {
    const bool continues = is_interleaved_ ? sequences_.size() == shape_.sequences
                                           : !sequences_.empty() && !is_whole(sequences_.back());
    if (!continues) {
      if (sequences_.size() == shape_.sequences) throw too_much(number);
      if (!has_fixed_names_) line = trimmed(line);
      const std::string_view name = has_fixed_names_ ? line.substr(0, 10) : first_word(line);
      sequences_.push_back({std::string(trimmed(name)), number});
      line.remove_prefix(name.size());
    }
    Sequence& sequence =
        is_interleaved_ ? sequences_[rows_++ % shape_.sequences] : sequences_.back();
    if (line.find('.') != line.npos) {
      throw error_at(number,
                     "in PHYLIP, '.' may mean a gap or the first sequence's residue; "
                     "write '-' or the residue");
    }
    sequence.append(line, number);
    if (sequence.symbols.size() > shape_.columns) throw too_much(number);
  }

  Alignment finish(std::size_t last_line) {
    if (sequences_.size() < shape_.sequences) {
      throw error_at(last_line, fmt::format("the file ends after {} of its {} sequences",
                                            sequences_.size(), shape_.sequences));
    }
    for (const Sequence& sequence : sequences_) {
      if (is_whole(sequence)) continue;
      throw error_at(
          sequence.line,
          fmt::format("sequence {} has {} columns, but the header says {}",
                      in_quotes(sequence.name), sequence.symbols.size(), shape_.columns));
    }
    return join(sequences_, Format::phylip);
  }

 private:
  bool is_whole(const Sequence& sequence) const {
    return sequence.symbols.size() == shape_.columns;
  }

  Error too_much(std::size_t line) const {
    return error_at(line, fmt::format("there is more than the header's {} sequences of {} columns; "
                                      "mend the header, and give one alignment a file",
                                      shape_.sequences, shape_.columns));
  }

  Shape shape_;
  bool is_interleaved_;
  bool has_fixed_names_;
  std::vector<Sequence> sequences_;
  std::size_t rows_ = 0;
};

/// Drops the readings for which `step` fails. If all do, throws the error of the likeliest.
template <typename Step>
void keep_fitting(std::vector<Reading>& readings, Step step) {
  std::optional<std::string> cause;
  for (auto reading = readings.begin(); reading != readings.end();) {
    try {
      step(*reading);
      ++reading;
    } catch (const Error& error) {
      if (!cause) cause = error.what();
      reading = readings.erase(reading);
    }
  }
  if (readings.empty()) throw Error(*cause);
}

}  // namespace

bool opens_phylip(std::string_view line) { return shape_in(line).has_value(); }

Alignment read_phylip(LineReader& lines) {
  const std::optional<Shape> shape = lines.advance() ? shape_in(lines.text()) : std::nullopt;
  if (!shape) throw error_at(lines.number(), "expected the numbers of sequences and of columns");
  check_shape(shape->sequences, shape->columns);
  std::vector<Reading> readings;
  for (const bool has_fixed_names : {false, true}) {
    for (const bool is_interleaved : {true, false}) {
      readings.emplace_back(*shape, is_interleaved, has_fixed_names);
    }
  }
  while (lines.advance()) {
    if (trimmed(lines.text()).empty()) continue;
    keep_fitting(readings, [&](Reading& reading) { reading.add(lines.text(), lines.number()); });
  }
  Alignment alignment;
  bool is_ambiguous = false;
  keep_fitting(readings, [&](Reading& reading) {
    Alignment other = reading.finish(lines.number());
    is_ambiguous = is_ambiguous || (alignment.sequences > 0 && other.symbols != alignment.symbols);
    alignment = std::move(other);
  });
  if (is_ambiguous)
    throw Error("reads as both interleaved and sequential PHYLIP; save it as FASTA");
  return alignment;
}

}  // namespace ocltune::mi
