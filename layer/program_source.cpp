#include "ocltune/layer/program_source.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <optional>
#include <set>
#include <string_view>
#include <utility>

#include "ocltune/layer/files.hpp"
#include "ocltune/runtime/hash.hpp"

namespace ocltune::layer {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_headers = 1000;

/// A compiler option as it was written, such as `-D NAME=1`, and its value without quotes.
struct Option {
  std::string text;
  std::string value;

  bool is(std::string_view flag) const { return text.starts_with(flag); }
};

std::vector<Option> options_of(const std::string& options) {
  std::vector<Option> found;
  Option word;
  bool is_quoted = false;
  for (const char letter : options + " ") {
    if (letter == '"') is_quoted = !is_quoted;
    if (is_quoted || std::isspace(static_cast<unsigned char>(letter)) == 0) {
      word.text += letter;
      if (letter != '"') word.value += letter;
    } else if (word.text == "-I" || word.text == "-D") {
      word.text += ' ';
    } else if (!word.text.empty() && word.text != "-I " && word.text != "-D ") {
      word.value.erase(0, 2);
      found.push_back(std::exchange(word, {}));
    }
  }
  if (is_quoted) found.push_back(word);
  return found;
}

void append_option(std::string& options, const Option& option) {
  options += (options.empty() ? "" : " ") + option.text;
}

/// Where the name of the next #include begins, from `at` on. One in a comment counts too.
std::size_t next_include(std::string_view text, std::size_t at) {
  constexpr std::string_view keyword = "include";
  for (; (at = text.find(keyword, at)) != std::string::npos; at += keyword.size()) {
    const std::size_t sign = at == 0 ? std::string::npos : text.find_last_not_of(" \t", at - 1);
    if (sign == std::string::npos || text[sign] != '#') continue;
    const std::size_t before =
        sign == 0 ? std::string::npos : text.find_last_not_of(" \t", sign - 1);
    const bool opens_line = before == std::string::npos || text[before] == '\n' ||
                            text[before] == '\r' || text.substr(0, before + 1).ends_with("*/") ||
                            text.substr(0, before + 1) == "\xEF\xBB\xBF";
    if (opens_line) return text.find_first_not_of(" \t", at + keyword.size());
  }
  return at;
}

class HeaderCollector {
 public:
  HeaderCollector(ProgramSource& source, const std::map<std::string, std::string>& given)
      : source_(source), given_(given) {}

  void add_folder(const std::string& folder) { folders_.emplace_back(folder); }

  /// Collects what `text` includes, and makes it name the copies. `folder` is the text's own.
  std::string follow(std::string text, const fs::path& folder) {
    for (std::size_t at = 0; (at = next_include(text, at)) != std::string::npos;) {
      const std::size_t end = text.find_first_of("\">\n", at + 1);
      if ((text[at] != '"' && text[at] != '<') || end == std::string::npos || text[end] == '\n') {
        source_.obstacle = "its source includes a header through a macro";
      } else if (const auto copy = collect(text.substr(at + 1, end - at - 1), folder)) {
        text.replace(at, end + 1 - at, '"' + *copy + '"');
      }
    }
    return text;
  }

 private:
  /// Nothing for a header that is the driver's own, or lies in a branch that is not compiled.
  std::optional<std::string> collect(const std::string& name, const fs::path& folder) {
    std::vector<fs::path> folders = {folder, ""};
    for (const fs::path& place : folders) {
      const fs::path path = (place / name).lexically_normal();
      for (const auto& [given_name, text] : given_) {
        if (fs::path(given_name).lexically_normal() == path) return copy_of(path, text);
      }
    }
    // Drivers differ in whether the working folder comes before or after those of -I.
    folders = {folder.empty() ? fs::path(".") : folder};
    folders.insert(folders.end(), folders_.begin(), folders_.end());
    folders.emplace_back(".");
    for (const fs::path& place : folders) {
      if (const auto text = read_file(place / name)) return copy_of(place / name, *text);
    }
    return std::nullopt;
  }

  std::optional<std::string> copy_of(const fs::path& path, const std::string& text) {
    // The hash keeps apart headers of one name, also where several parts are linked.
    const std::string name = content_hash(text).substr(0, 8) + "-" + path.filename().string();
    if (source_.headers.size() == most_headers) {
      source_.obstacle = "its source includes more than 1,000 headers";
      return std::nullopt;
    }
    if (source_.headers.emplace(name, "").second) {
      source_.headers[name] = follow(text, path.parent_path());
    }
    return name;
  }

  ProgramSource& source_;
  const std::map<std::string, std::string>& given_;
  std::vector<fs::path> folders_;
};

/// PyOpenCL ends a source with a random name whenever its own cache misses.
void drop_cache_defeater(std::string& text) {
  const std::size_t at = text.rfind("\n\n__constant int pyopencl_defeat_cache_");
  if (at != std::string::npos && text.find(';', at) + 1 == text.size()) text.erase(at);
}

}  // namespace

std::string ProgramSource::hash() const {
  std::string all = options + '\0' + content_hash(text);
  for (const auto& [name, content] : headers) all += name + content_hash(content);
  return content_hash(all);
}

ProgramSource compiled_source(std::string text, const std::string& options,
                              const std::map<std::string, std::string>& given_headers) {
  ProgramSource source;
  HeaderCollector collector(source, given_headers);
  for (const Option& option : options_of(options)) {
    if (option.is("-I")) {
      collector.add_folder(option.value);
      continue;
    }
    if (option.is("-include") || option.is("-isystem")) {
      source.obstacle = "its options name headers in another way than -I";
    }
    append_option(source.options, option);
  }
  drop_cache_defeater(text);
  source.text = collector.follow(std::move(text), "");
  return source;
}

ProgramSource linked_source(const std::vector<const ProgramSource*>& parts,
                            const std::string& options) {
  ProgramSource linked;
  const bool shares_options = std::ranges::all_of(
      parts, [&](const ProgramSource* part) { return part->options == parts.front()->options; });
  std::set<std::string> added;
  const auto add = [&](const Option& option) {
    if (added.insert(option.text).second) append_option(linked.options, option);
  };
  for (const ProgramSource* part : parts) {
    std::string undefine;
    for (const Option& option : options_of(part->options)) {
      if (shares_options || !option.is("-D")) {
        add(option);
        continue;
      }
      const std::size_t equals = option.value.find('=');
      const std::string macro = option.value.substr(0, equals);
      linked.text += "#define " + macro + " " +
                     (equals == std::string::npos ? "1" : option.value.substr(equals + 1)) + "\n";
      undefine += "#undef " + macro.substr(0, macro.find('(')) + "\n";
    }
    linked.text += part->text + "\n" + undefine;
    linked.headers.insert(part->headers.begin(), part->headers.end());
    if (!part->obstacle.empty()) linked.obstacle = part->obstacle;
  }
  for (const Option& option : options_of(options)) {
    if (!option.is("-create-library") && !option.is("-enable-link-options")) add(option);
  }
  return linked;
}

}  // namespace ocltune::layer
