#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "ocltune/problem/problem.hpp"

namespace ocltune {

constexpr const char* kernel_workload_name = "kernel";
constexpr const char* command_workload_name = "command";

/// A problem in the problem file's syntax, wherever it comes from.
struct ProblemText {
  /// Names it in messages.
  std::string origin;
  std::string json;
  /// Paths are relative to this.
  std::filesystem::path folder = ".";
  /// OpenCL C that stands in for the key `source`.
  std::optional<std::string> source;
  /// Data by file name, used in place of the files on disk.
  NamedBytes files;
};

/// `sizes` replace the problem's own. Throws Error, naming the origin and the key.
Problem parse_problem(ProblemText text, const Scope& sizes = {});
Problem read_problem_file(const std::filesystem::path& file, const Scope& sizes = {});

/// Every key that a problem file may have at its top level.
std::vector<std::string> problem_file_keys();

}  // namespace ocltune
