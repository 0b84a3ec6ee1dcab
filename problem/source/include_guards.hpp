#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ocltune/problem/source/source_scan.hpp"

namespace ocltune {

/// The macro whose #ifndef and #define enclose the whole of a file; empty if there is none.
std::string include_guard(std::string_view code, const std::vector<Directive>& found);

/// Follows the directives of a source and its headers, to tell which guarded headers the compiler
/// is sure to have seen, whatever the configuration.
class SeenHeaders {
 public:
  explicit SeenHeaders(std::string options) : options_(std::move(options)) {}

  bool contains(const std::filesystem::path& file) const;
  void add(const std::filesystem::path& file, const std::string& guard);
  /// Whether only `file` can have defined the guard, so that its body has run once it was included.
  bool is_own_guard(const std::filesystem::path& file, const std::string& guard) const;
  /// Takes every directive but the #ifndef and #endif of such a guard.
  void follow(const std::filesystem::path& file, const Directive& directive);

 private:
  std::string options_;
  /// For the source and each branch that is open: the headers included in it, with their guards.
  std::vector<std::map<std::filesystem::path, std::string>> branches_{1};
  /// The file that defines each macro; empty where several do.
  std::map<std::string, std::filesystem::path> definers_;
};

}  // namespace ocltune
