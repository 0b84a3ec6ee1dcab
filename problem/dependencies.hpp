#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ocltune/base/files.hpp"
#include "ocltune/problem/problem.hpp"

namespace ocltune {

constexpr std::size_t max_data_bytes = 4096 * mebibyte;

/// A line for each file, which changes when the file does. They join the problem's `folder_files`.
std::string fingerprints(Problem& problem, const std::vector<std::string>& files);

/// The programs and scripts among a command's arguments, wrappers such as `taskset` or not.
/// Other files may be ones that the command writes.
std::vector<std::string> program_files(const std::filesystem::path& folder,
                                       const std::vector<std::string>& command);

/// Adds to the problem's `headers` every file that an #include or an option could make the compiler
/// read when it builds one of `steps`.
void find_headers(Problem& problem, const std::vector<Step>& steps);

/// Adds to the problem's `programs` the scripts and executables that the words inside a command's
/// arguments name, as in `sh -c "sh run.sh"`. With `search_path`, also the program itself.
void find_programs(Problem& problem, const std::vector<std::string>& command, bool search_path);

}  // namespace ocltune
