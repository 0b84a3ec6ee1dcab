#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace ocltune::layer {

/// Nothing unless it is a regular file that can be read.
std::optional<std::string> read_file(const std::filesystem::path& file);

/// The file appears whole or not at all, and only its owner can read it. Makes the folders that it
/// needs. Throws std::system_error.
void write_private_file(const std::filesystem::path& file, std::string_view content);

}  // namespace ocltune::layer
