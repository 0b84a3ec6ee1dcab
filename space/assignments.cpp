#include "ocltune/space/assignments.hpp"

#include "ocltune/space/error.hpp"
#include "ocltune/space/language/tokens.hpp"
#include "ocltune/space/space_spec.hpp"

namespace ocltune {
namespace {

std::size_t bare_value_length(std::string_view text, char separator) {
  for (std::size_t at = text.find(separator); at != text.npos; at = text.find(separator, at + 1)) {
    const std::string_view rest = text.substr(at + 1);
    const std::size_t equals = rest.find('=');
    if (equals != text.npos && is_identifier(rest.substr(0, equals))) return at;
  }
  return text.size();
}

}  // namespace

std::vector<Assignment> read_assignments(std::string_view text, char separator) {
  std::vector<Assignment> assignments;
  while (!text.empty()) {
    const std::size_t equals = text.find('=');
    if (equals == text.npos || equals == 0) throw Error("write NAME=VALUE");
    Assignment& assignment = assignments.emplace_back();
    assignment.name = text.substr(0, equals);
    text.remove_prefix(equals + 1);
    if (text.starts_with('\'')) {
      const Token word = read_token(text, 0);
      assignment.value = word.literal;
      assignment.text = word.text;
    } else {
      assignment.text = text.substr(0, bare_value_length(text, separator));
      assignment.value = Value::from_text(assignment.text);
    }
    text.remove_prefix(assignment.text.size());
    if (text.empty()) break;
    if (text.front() != separator) throw Error("write a quote inside quotes as \\'");
    text.remove_prefix(1);
  }
  return assignments;
}

}  // namespace ocltune
