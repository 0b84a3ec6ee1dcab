#include "ocltune/store/formats/results_json.hpp"

#include <fmt/format.h>
#include <rapidjson/error/en.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <vector>

namespace ocltune {
namespace {

using rapidjson::SizeType;

constexpr std::size_t max_nesting = 64;
constexpr unsigned parse_flags = rapidjson::kParseInsituFlag | rapidjson::kParseNanAndInfFlag |
                                 rapidjson::kParseNumbersAsStringsFlag |
                                 rapidjson::kParseCommentsFlag |
                                 rapidjson::kParseTrailingCommasFlag;

/// Passes the parser's events on to a document, and can end whatever they leave open.
class ClosingHandler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, ClosingHandler> {
 public:
  explicit ClosingHandler(rapidjson::Document& document) : document_(document) {}

  // NOLINTBEGIN(readability-identifier-naming): the library's names.
  bool Null() { return count() && document_.Null(); }
  bool Bool(bool value) { return String(value ? "1" : "0", 1, false); }
  bool String(const char* text, SizeType size, bool copy) {
    return count() && document_.String(text, size, copy);
  }
  bool StartObject() { return open(true) && document_.StartObject(); }
  bool StartArray() { return open(false) && document_.StartArray(); }
  bool EndObject(SizeType) { return close(); }
  bool EndArray(SizeType) { return close(); }
  // NOLINTEND(readability-identifier-naming)

  std::size_t open_levels() const { return levels_.size() - 1; }
  bool has_root() const { return levels_.front().nodes == 1; }

  bool close() {
    const Level level = levels_.back();
    levels_.pop_back();
    if (!level.is_object) return document_.EndArray(level.nodes);
    if (level.nodes % 2 == 1) document_.Null();
    return document_.EndObject((level.nodes + 1) / 2);
  }

 private:
  struct Level {
    bool is_object = false;
    /// Keys count too.
    SizeType nodes = 0;
  };

  bool count() { return ++levels_.back().nodes > 0; }

  bool open(bool is_object) {
    if (open_levels() == max_nesting) return false;
    count();
    levels_.push_back({is_object});
    return true;
  }

  rapidjson::Document& document_;
  std::vector<Level> levels_ = {Level{}};
};

}  // namespace

ResultsJson::ResultsJson(std::string text) : text_(std::move(text)) {
  auto parse = [&](rapidjson::Document& document) {
    ClosingHandler handler(document);
    rapidjson::InsituStringStream stream(text_.data());
    const rapidjson::ParseResult result = rapidjson::Reader().Parse<parse_flags>(stream, handler);
    if (!result.IsError()) return true;
    // An editor may have added a line end to a string that was cut.
    is_cut_ = text_.find_first_not_of(" \t\r\n", stream.Tell()) == std::string::npos;
    open_levels_ = handler.open_levels();
    fault_ = fmt::format(
        "line {}: {}",
        1 + std::ranges::count(std::string_view(text_).substr(0, result.Offset()), '\n'),
        open_levels_ == max_nesting ? "nested deeper than the limit of 64 levels"
                                    : rapidjson::GetParseError_En(result.Code()));
    while (handler.open_levels() > 0) handler.close();
    return handler.has_root();
  };
  document_.Populate(parse);
}

bool is_json_object(std::string_view text) {
  while (true) {
    text.remove_prefix(std::min(text.size(), text.find_first_not_of(" \t\r\n")));
    if (!text.starts_with("//") && !text.starts_with("/*")) return text.starts_with('{');
    const std::string_view end = text[1] == '/' ? "\n" : "*/";
    const std::size_t found = text.find(end, 2);
    if (found == std::string_view::npos) return false;
    text.remove_prefix(found + end.size());
  }
}

const JsonNode& member(const JsonNode& object, std::string_view key) {
  static const JsonNode missing;
  if (!object.IsObject()) return missing;
  for (const auto& entry : members_of(object)) {
    if (text_of(entry.name) == key) return entry.value;
  }
  return missing;
}

std::string_view text_of(const JsonNode& node) {
  return node.IsString() ? std::string_view(node.GetString(), node.GetStringLength()) : "";
}

std::optional<double> number_of(const JsonNode& node) {
  if (node.IsArray() && !node.Empty()) {
    double sum = 0;
    for (const JsonNode& item : node.GetArray()) sum += number_of(item).value_or(NAN);
    return std::isfinite(sum) ? std::optional(sum / node.Size()) : std::nullopt;
  }
  const std::string_view text = text_of(node);
  double number = NAN;
  const char* end = std::from_chars(text.begin(), text.end(), number).ptr;
  return end == text.end() && std::isfinite(number) ? std::optional(number) : std::nullopt;
}

}  // namespace ocltune
