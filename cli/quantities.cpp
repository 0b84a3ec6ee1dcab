#include "ocltune/cli/quantities.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <map>
#include <sstream>

#include "ocltune/space/error.hpp"

namespace ocltune::cli {
namespace {

std::optional<double> to_seconds(std::string_view text) {
  static const std::map<std::string_view, double> seconds_in = {
      {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
  double amount = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), amount);
  const auto unit = seconds_in.find({rest, text.end()});
  if (error != std::errc() || unit == seconds_in.end()) return std::nullopt;
  if (!std::isfinite(amount) || amount <= 0) return std::nullopt;
  return amount * unit->second;
}

}  // namespace

double parse_seconds(std::string_view text) {
  if (const auto seconds = to_seconds(text)) return *seconds;
  throw Error(fmt::format(
      "'{}' is not a time; give a positive number and a unit, such as 500ms, 5s, 2m or 1h", text));
}

Budget parse_budget(std::string_view text) {
  std::size_t trials = 0;
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), trials);
  if (error == std::errc() && rest == text.end() && trials > 0) return {.trials = trials};
  if (const auto seconds = to_seconds(text)) return {.seconds = seconds};
  throw Error(fmt::format(
      "'{}' is not a budget; give 1 or more trials, such as 100, or a time, such as 90s, 2m or 1h",
      text));
}

std::vector<std::string> split_names(const std::vector<std::string>& groups) {
  std::vector<std::string> names;
  for (const std::string& group : groups) {
    std::istringstream items(group);
    for (std::string item; std::getline(items, item, ',');) names.push_back(item);
  }
  return names;
}

}  // namespace ocltune::cli
