#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ocltune::mi {

/// The gap is symbol 0, and the letters follow.
constexpr std::size_t symbol_count = 27;
/// The full matrix has to fit the host's memory, and one column's layout a device's.
constexpr std::size_t max_columns = 30'000;
constexpr std::size_t max_sequences = 2'000'000;
constexpr std::size_t max_residues = 1'000'000'000;

struct Alignment {
  std::size_t sequences = 0;
  std::size_t columns = 0;
  /// One sequence after another, a byte below `symbol_count` for each residue.
  std::string symbols;
  /// Only where insertions were dropped: for each column, the number of the first sequence's
  /// residue, or 0 at its gaps.
  std::vector<std::size_t> residue_numbers;
  /// How many of the file's records were no sequences.
  std::size_t annotations = 0;
};

/// Throws Error for an empty shape, or one past the limits.
void check_shape(std::size_t sequences, std::size_t columns);

enum class Format { fasta, a2m, a3m, stockholm, clustal, pir, phylip };

/// Throws Error, suggesting the nearest.
Format parse_format(std::string_view name);

/// Without a format, the first line tells Stockholm, Clustal, PIR, PHYLIP and FASTA apart.
/// Throws Error that names the line and the sequence.
Alignment parse_alignment(std::string_view text, std::optional<Format> format = std::nullopt);

/// Plain or gzipped. Without a format, only the extensions .a2m and .a3m make it drop insertions.
Alignment read_alignment(const std::filesystem::path& file,
                         std::optional<Format> format = std::nullopt);

/// A protein family, always the same for a shape. At 42 sequences it is as varied as a real one:
/// over 7.3 distinct symbols a column, and 31 % gaps.
Alignment synthetic_alignment(std::size_t sequences, std::size_t columns);

}  // namespace ocltune::mi
