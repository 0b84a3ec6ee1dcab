#include "ocltune/base/text.hpp"

namespace ocltune {

std::string loose_name(std::string_view name) {
  std::string loose;
  for (const char letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    if (std::isalnum(byte) != 0 || byte > 127) {
      loose += static_cast<char>(std::tolower(byte));
    } else if (!loose.empty() && loose.back() != '_') {
      loose += '_';
    }
  }
  if (loose.ends_with('_')) loose.pop_back();
  return loose;
}

}  // namespace ocltune
