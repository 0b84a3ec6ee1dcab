#include "ocltune/draft/init/draft.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "ocltune/space/value.hpp"

namespace ocltune {
namespace {

constexpr std::size_t line_width = 100;

std::string comment_text(std::string_view comment, const std::string& indent) {
  std::string text;
  const std::size_t room = line_width - indent.size() - 3;
  while (!comment.empty()) {
    const std::size_t end = comment.size() <= room ? comment.size() : comment.rfind(' ', room);
    text += fmt::format("{}// {}\n", indent, comment.substr(0, end));
    comment.remove_prefix(end < comment.size() ? end + 1 : comment.size());
  }
  return text;
}

std::string member_text(const DraftLine& line) {
  return (line.key.empty() ? "" : json_string(line.key) + ": ") + line.value;
}

/// `brackets` is "{}" or "[]". It takes one line where that holds it, and it has no comments.
std::string block(const DraftLines& lines, std::string_view brackets, std::size_t depth) {
  const std::string indent(2 * depth + 2, ' ');
  std::vector<std::string> members(lines.size());
  std::ranges::transform(lines, members.begin(), member_text);
  const std::string joined = fmt::format("{}", fmt::join(members, ", "));
  const auto has_comment = [](const DraftLine& line) { return !line.comment.empty(); };
  if (std::ranges::none_of(lines, has_comment) && joined.find('\n') == std::string::npos &&
      indent.size() + joined.size() < line_width - 20) {
    const char* gap = brackets == "{}" && !lines.empty() ? " " : "";
    return fmt::format("{1}{0}{2}{0}{3}", gap, brackets[0], joined, brackets[1]);
  }
  auto left =
      std::ranges::count_if(lines, [](const DraftLine& line) { return !line.value.empty(); });
  std::string text = fmt::format("{}\n", brackets[0]);
  for (const DraftLine& line : lines) {
    text += comment_text(line.comment, indent);
    if (!line.value.empty()) text += indent + member_text(line) + (--left > 0 ? ",\n" : "\n");
  }
  return text + indent.substr(2) + brackets[1];
}

std::string expression_list(const std::vector<std::string>& expressions) {
  DraftLines items;
  for (const std::string& text : expressions) items.push_back({"", json_expression(text)});
  return block(items, "[]", 3);
}

}  // namespace

std::string json_string(const std::string& text) {
  std::string quoted = "\"";
  for (const unsigned char c : text) {
    quoted += c < ' ' ? fmt::format("\\u{:04x}", c)
                      : (c == '"' || c == '\\' ? "\\" : "") + std::string(1, static_cast<char>(c));
  }
  return quoted + "\"";
}

std::string json_expression(const std::string& text) {
  return Value::from_text(text).is_number() ? text : json_string(text);
}

std::string draft_text(const Draft& draft) {
  const DraftLines launch = {{"kernel", json_string(draft.kernel)},
                             {"args", block(draft.args, "[]", 3)},
                             {"global", expression_list(draft.global), draft.global_comment},
                             {"local", expression_list(draft.local)}};
  DraftLines file = {{"name", json_string(draft.kernel)},
                     {"source", json_string(draft.source_file)}};
  if (!draft.other_kernels.empty()) {
    file.back().comment = fmt::format("It also holds {}.", fmt::join(draft.other_kernels, ", "));
  }
  if (!draft.options.empty()) file.push_back({"options", json_string(draft.options)});
  if (draft.rewrite) {
    file.push_back({"rewrite", "true", "Generated variants of the kernel are tuned too."});
  }
  const auto add = [&](const char* key, const DraftLines& lines, std::string_view brackets,
                       const char* comment) {
    if (!lines.empty()) file.push_back({key, block(lines, brackets, 1), comment});
  };
  add("sizes", draft.sizes, "{}", "Set them to your application's, here or with --size NAME=N.");
  add("parameters", draft.parameters, "{}",
      "What to try. Each that the source mentions reaches it as -DNAME=value.");
  add("defines", draft.defines, "{}", "Passed with -D too, but never varied.");
  add("constraints", draft.constraints, "[]", "");
  add("default", draft.defaults, "{}",
      "What you would run untuned. Speedups are measured from it.");
  add("buffers", draft.buffers, "{}",
      "Every element of an output is checked. A fill is \"random\", a number, a range [low, high] "
      "or "
      "a .npy file.");
  add("launches", {{"", block(launch, "{}", 2)}}, "[]", "");
  add("check_sizes", draft.check_sizes, "[]", "A winner must be right at these sizes as well.");
  file.push_back(
      {"", "",
       "The default's outputs count as right. To check it too, add \"reference\": the "
       "launches of a plain kernel, or {\"command\": [\"python3\", \"reference.py\"]}."});
  return block(file, "{}", 0) + "\n";
}

}  // namespace ocltune
