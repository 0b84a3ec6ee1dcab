#include "ocltune/cli/output_guard.hpp"

#include "ocltune/space/error.hpp"

namespace ocltune::cli {

void refuse_to_replace(const std::optional<std::string>& output,
                       const std::vector<std::filesystem::path>& inputs) {
  for (const std::filesystem::path& input : inputs) {
    std::error_code missing;
    if (output && std::filesystem::equivalent(*output, input, missing)) {
      throw Error("the output " + *output + " would replace its own source; name another file");
    }
  }
}

}  // namespace ocltune::cli
