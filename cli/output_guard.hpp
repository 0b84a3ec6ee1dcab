#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace ocltune::cli {

/// Throws Error if writing `output` would replace one of the files that the command reads.
void refuse_to_replace(const std::optional<std::string>& output,
                       const std::vector<std::filesystem::path>& inputs);

}  // namespace ocltune::cli
