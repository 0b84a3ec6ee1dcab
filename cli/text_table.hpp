#pragma once

#include <string>
#include <vector>

namespace ocltune::cli {

/// Rows in columns that are as wide as their content.
class TextTable {
 public:
  /// A column whose heading begins with '>' is aligned to the right.
  explicit TextTable(std::vector<std::string> headings);
  void add(std::vector<std::string> row);
  /// Each line ends in a line break.
  std::string text() const;

 private:
  std::vector<bool> is_right_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace ocltune::cli
