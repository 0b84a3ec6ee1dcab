#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace ocltune {

struct Dependent {
  std::string name;
  /// Names that belong to no item are ignored.
  std::vector<std::string> uses;
};

/// Indices of the items, each after those that it uses. The Error for a cycle starts with `kind`.
std::vector<std::size_t> dependency_order(const std::vector<Dependent>& items,
                                          std::string_view kind);

}  // namespace ocltune
