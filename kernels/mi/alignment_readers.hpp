#pragma once

#include <string_view>

#include "ocltune/base/text_stream.hpp"
#include "ocltune/kernels/mi/alignment.hpp"

namespace ocltune::mi {

// Each reader throws Error, naming the line. Each test takes a file's first line, trimmed.

/// FASTA, A2M or A3M.
Alignment read_fasta(LineReader& lines, Format format);

bool opens_pir(std::string_view line);
Alignment read_pir(LineReader& lines);

bool opens_stockholm(std::string_view line);
Alignment read_stockholm(LineReader& lines);

bool opens_clustal(std::string_view line);
Alignment read_clustal(LineReader& lines);

bool opens_phylip(std::string_view line);
Alignment read_phylip(LineReader& lines);

/// For a file that opens no known format on the current line. Names its format where it can.
Error unknown_format(LineReader& lines);

}  // namespace ocltune::mi
