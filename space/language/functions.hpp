#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include "ocltune/space/value.hpp"

namespace ocltune {

struct Function {
  std::string_view name;
  std::size_t least_arguments;
  std::size_t most_arguments;
  Value (*call)(std::span<const Value> arguments);
};

bool is_range(const Function* function);
/// Visits the numbers of range(ARGUMENTS) without making their list.
void walk_range(std::span<const Value> arguments, const std::function<void(std::int64_t)>& visit);

/// Throws Error for an unknown name or a wrong number of arguments.
const Function* find_function(std::string_view name, std::size_t arguments);

}  // namespace ocltune
