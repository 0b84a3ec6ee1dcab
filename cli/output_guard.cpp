#include "ocltune/cli/output_guard.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <memory>

#include "ocltune/space/error.hpp"

namespace ocltune::cli {
namespace {

/// Unzipped. It ends at a zero byte, so a store does not pass for the bests that it holds.
std::string opening_text(const std::string& file) {
  constexpr unsigned most_bytes = 64 * 1024;
  std::vector<char> bytes(most_bytes + 1, '\0');
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzopen(file.c_str(), "rbe"), gzclose);
  if (!stream || gzread(stream.get(), bytes.data(), most_bytes) < 0) return "";
  return bytes.data();
}

}  // namespace

void refuse_to_replace(const std::optional<std::string>& output,
                       const std::vector<std::filesystem::path>& inputs) {
  for (const std::filesystem::path& input : inputs) {
    std::error_code missing;
    if (output && std::filesystem::equivalent(*output, input, missing)) {
      throw Error("the output " + *output + " would replace its own source; name another file");
    }
  }
}

void refuse_to_replace_other_kinds(const std::optional<std::string>& output, OutputKind kind) {
  std::error_code missing;
  if (!output || !std::filesystem::is_regular_file(*output, missing) ||
      std::filesystem::is_empty(*output, missing)) {
    return;
  }
  if (opening_text(*output).find(kind.mark) == std::string::npos) {
    throw Error(fmt::format("the output {} exists, and is no {}; name another file, or remove it",
                            *output, kind.name));
  }
}

}  // namespace ocltune::cli
