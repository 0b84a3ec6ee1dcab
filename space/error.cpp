#include "ocltune/space/error.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>

namespace ocltune {
namespace {

constexpr std::size_t longest_quote = 200;

bool same_letter(unsigned char left, unsigned char right) {
  return std::tolower(left) == std::tolower(right);
}

/// Insertions, deletions, changes and swaps of adjacent letters, whatever their case.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> older(to.size() + 1);
  std::vector<std::size_t> old(to.size() + 1);
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= to.size(); ++j) {
      const std::size_t change = same_letter(from[i - 1], to[j - 1]) ? 0 : 1;
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + change});
      if (i > 1 && j > 1 && same_letter(from[i - 1], to[j - 2]) &&
          same_letter(from[i - 2], to[j - 1])) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string in_quotes(std::string_view text) {
  if (text.size() <= longest_quote) return "'" + std::string(text) + "'";
  std::size_t end = longest_quote;
  // A UTF-8 letter stays whole.
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;
  return "'" + std::string(text.substr(0, end)) + "...'";
}

Error unknown_name(std::string_view kind, std::string_view name,
                   const std::vector<std::string>& known) {
  constexpr std::size_t most_listed = 30;
  std::string message = "unknown " + std::string(kind) + " " + in_quotes(name);
  const std::string* nearest = nullptr;
  std::size_t least = std::max<std::size_t>(1, name.size() / 3) + 1;
  for (const std::string& candidate : known) {
    const bool lacks_prefix = candidate.ends_with("." + std::string(name));
    const bool lacks_unit = candidate == std::string(name) + "_ms";
    const std::size_t distance =
        lacks_prefix || lacks_unit
            ? 0
            : edit_distance(name.substr(0, longest_quote),
                            std::string_view(candidate).substr(0, longest_quote));
    if (distance < least && distance < name.size()) {
      least = distance;
      nearest = &candidate;
    }
  }
  if (nearest != nullptr) return Error(message + "; did you mean " + in_quotes(*nearest) + "?");
  for (std::size_t i = 0; i < std::min(known.size(), most_listed); ++i) {
    message += (i == 0 ? "; choose from " : ", ") + known[i];
  }
  return Error(known.size() > most_listed ? message + ", ..." : message);
}

}  // namespace ocltune
