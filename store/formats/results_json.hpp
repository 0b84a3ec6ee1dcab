#pragma once

// The library's own member iterators do not compare in C++20.
#define RAPIDJSON_NOMEMBERITERATORCLASS
#include <rapidjson/document.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ocltune {

/// A number is held as its text: few are ever read, and KTT writes some in quotes anyway.
using JsonNode = rapidjson::Value;

/// Another tuner's results. They are large, hold Python's NaN, and may be cut off, none of which
/// suits parse_json.
class ResultsJson {
 public:
  /// Holds what comes before a fault in the syntax, with the open lists and objects closed.
  explicit ResultsJson(std::string text);

  const JsonNode& root() const { return document_; }
  /// With its line; empty if there is none.
  const std::string& fault() const { return fault_; }
  /// The fault is that the text ends early.
  bool is_cut() const { return is_cut_; }
  /// How many lists and objects were open at the fault.
  std::size_t open_levels() const { return open_levels_; }

 private:
  /// The nodes point into it.
  std::string text_;
  rapidjson::Document document_;
  std::string fault_;
  bool is_cut_ = false;
  std::size_t open_levels_ = 0;
};

/// Whether an object opens the text, after any comments.
bool is_json_object(std::string_view text);

inline std::span<const JsonNode::Member> members_of(const JsonNode& object) {
  return {object.MemberBegin(), object.MemberEnd()};
}
/// Empty unless it is a list.
inline std::span<const JsonNode> items_of(const JsonNode& list) {
  return list.IsArray() ? std::span(list.Begin(), list.End()) : std::span<const JsonNode>();
}
/// A null node if there is no such member, or `object` is none.
const JsonNode& member(const JsonNode& object, std::string_view key);
/// Empty unless it is a string or a number.
std::string_view text_of(const JsonNode& node);
/// A finite number, or the mean of a list of them.
std::optional<double> number_of(const JsonNode& node);

}  // namespace ocltune
