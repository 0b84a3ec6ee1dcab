#include "ocltune/runtime/size_rule.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace ocltune {
namespace {

bool is_power_of_two(const Value& value) {
  return value.is_integer() && std::has_single_bit(static_cast<std::uint64_t>(value.integer()));
}

/// This and the next end the sentence "it was verified only ...".
std::optional<std::string> range_passed(const std::string& name, const Value& asked,
                                        const std::vector<Value>& passed) {
  const auto [least, most] = std::ranges::minmax(passed, {}, &Value::number);
  if (asked.number() >= least.number() && asked.number() <= most.number()) return std::nullopt;
  if (least == most) return "at " + name + "=" + least.text();
  return "for " + name + " from " + least.text() + " to " + most.text();
}

std::optional<std::string> divisibility_passed(const std::string& name, const Value& asked,
                                               const std::vector<Value>& passed) {
  if (!std::ranges::all_of(passed, &Value::is_integer)) return std::nullopt;
  std::int64_t divisor = 0;
  for (const Value& value : passed) divisor = std::gcd(divisor, value.integer());
  if (!asked.is_integer() || (divisor != 0 && asked.integer() % divisor != 0)) {
    return "where " + name + " is a multiple of " + std::to_string(divisor);
  }
  if (std::ranges::all_of(passed, is_power_of_two) && !is_power_of_two(asked)) {
    return "where " + name + " is a power of two";
  }
  return std::nullopt;
}

std::optional<std::string> limit_passed(const Scope& asked, const std::vector<Scope>& passed,
                                        bool needs_range) {
  std::vector<std::vector<Value>> columns;
  for (const auto& [name, size] : asked) {
    std::vector<Value>& values = columns.emplace_back();
    for (const Scope& sizes : passed) values.push_back(sizes.at(name));
    if (auto limit = range_passed(name, size, values); limit && needs_range) return limit;
    if (auto limit = divisibility_passed(name, size, values)) return limit;
    // A kernel that confuses rows with columns passes on every square.
    auto other = asked.begin();
    for (std::size_t index = 0; index + 1 < columns.size(); ++index, ++other) {
      if (columns[index] == values && other->second != size) {
        return "where " + other->first + " equals " + name;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> beyond_checks(const Scope& asked, const std::vector<Scope>& passed) {
  const std::optional<std::string> limit = limit_passed(asked, passed, /*needs_range=*/true);
  return limit ? std::optional("it was verified only " + *limit) : std::nullopt;
}

bool has_shape_of(const Scope& asked, const std::vector<Scope>& passed) {
  return !limit_passed(asked, passed, /*needs_range=*/false);
}

double size_distance(const Scope& asked, const Scope& tuned) {
  double sum = 0;
  for (const auto& [name, size] : asked) {
    const double other = tuned.at(name).number();
    sum += std::abs(std::log2((1 + std::abs(size.number())) / (1 + std::abs(other))));
  }
  return sum;
}

}  // namespace ocltune
