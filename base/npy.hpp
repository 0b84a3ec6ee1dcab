#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "ocltune/base/bytes.hpp"
#include "ocltune/runtime/element_type.hpp"

namespace ocltune {

bool is_npy(std::string_view file_bytes);

/// The elements of a NumPy file in C order, converted to `scalar`.
/// Throws Error where an integer type cannot hold one.
std::string npy_elements(std::string_view file_bytes, Scalar scalar);
/// The same, in the file's own memory where they need no conversion.
Bytes npy_content(const Bytes& file_bytes, Scalar scalar);

/// Throws what npy_elements() would, and converts only where that can fail.
void check_npy(std::string_view file_bytes, Scalar scalar);

void write_npy(const std::filesystem::path& file, Scalar scalar,
               const std::vector<std::size_t>& shape, std::string_view elements);

}  // namespace ocltune
