#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ocltune {

struct CsvLayout {
  char separator = ',';
  /// Counted from 1. Whatever comes before it is a title.
  std::size_t header_line = 0;
  /// 0 if there is no header.
  std::size_t columns = 0;
};

/// Judges by the first rows. One that names an expected column is preferred as the header.
CsvLayout find_layout(std::string_view text, const std::vector<std::string>& expected_columns);

}  // namespace ocltune
