#include "ocltune/problem/source/source_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <iomanip>
#include <map>
#include <sstream>

#include "ocltune/base/files.hpp"
#include "ocltune/problem/source/include_guards.hpp"
#include "ocltune/problem/source/source_scan.hpp"
#include "ocltune/runtime/hash.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_source_bytes = 16 * mebibyte;
constexpr std::size_t max_include_depth = 64;

std::vector<fs::path> include_folders(const std::string& options) {
  std::vector<fs::path> folders;
  std::istringstream words(options);
  // Two letters at a time, as a quoted folder may follow -I with no space.
  for (std::string word; words >> std::setw(2) >> word;) {
    if (word == "-I") {
      if (words >> std::quoted(word)) folders.emplace_back(word);
    } else if (std::isspace(words.peek()) == 0) {
      words >> word;
    }
  }
  return folders;
}

std::string with_plain_line_ends(std::string text) {
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::erase(text, '\r');
  return text;
}

class PastLimit : public Error {
  using Error::Error;
};

bool is_pragma_once(const Directive& directive) {
  return directive.keyword == "pragma" && directive.rest == "once";
}

struct SourceFile {
  std::string text;
  std::vector<Directive> directives;
  /// The macro that stands for its #pragma once, and that of its own guard. Each may be empty.
  std::string once;
  std::string guard;
};

SourceFile read_source_file(const fs::path& file) {
  SourceFile read{with_plain_line_ends(read_text(file, max_source_bytes))};
  const std::string code = without_comments(read.text);
  read.directives = directives(code);
  if (std::ranges::any_of(read.directives, is_pragma_once)) {
    read.once = "ONCE_" + content_hash(read.text);
  }
  read.guard = include_guard(code, read.directives);
  return read;
}

class Inliner {
 public:
  Inliner(fs::path folder, const std::string& options, bool skips_seen_headers)
      : folder_(std::move(folder)),
        search_(include_folders(options)),
        seen_(options),
        skips_seen_headers_(skips_seen_headers) {}

  std::string join(const std::vector<std::string>& files) {
    for (const std::string& file : files) add(fs::path(file).lexically_normal());
    return std::move(source_);
  }

 private:
  void add(const fs::path& file) {
    // A file that includes itself relies on a guard, which would leave it empty.
    if (std::ranges::find(open_, file) != open_.end()) return;
    if (skips_seen_headers_ && seen_.contains(file)) return;
    if (open_.size() == max_include_depth) {
      throw PastLimit("includes nest deeper than the limit of 64");
    }
    open_.push_back(file);
    if (!files_.contains(file)) files_[file] = read_source_file(folder_ / file);
    const auto& [text, found, once, guard] = files_.at(file);
    if (!once.empty() || !guard.empty()) seen_.add(file, once.empty() ? guard : once);
    const bool has_own_guard = !guard.empty() && seen_.is_own_guard(file, guard);
    if (!once.empty()) source_ += fmt::format("#ifndef {0}\n#define {0}\n", once);
    mark_line(1);
    std::size_t copied = 0;
    for (const Directive& directive : found) {
      const bool is_outermost = &directive == &found.front() || &directive == &found.back();
      if (skips_seen_headers_ && !(has_own_guard && is_outermost)) seen_.follow(file, directive);
      // A branch that is skipped skips the #line after its includes too.
      const bool ends_branch = directive.keyword == "else" || directive.keyword == "endif";
      if (ends_branch && copied > 0) {
        source_.append(text, copied, directive.begin - copied)
            .append("#" + directive.keyword + "\n");
        mark_line(directive.line);
      } else if (directive.keyword == "include" || is_pragma_once(directive)) {
        source_.append(text, copied, directive.begin - copied);
      } else {
        continue;
      }
      copied = directive.end;
      if (directive.keyword == "include") include(directive);
      // A block comment may open on this line and close on a later one.
      const std::string_view line =
          std::string_view(text).substr(directive.begin, copied - directive.begin);
      if (line.find("/*") != std::string::npos && line.find("*/") == std::string::npos) {
        source_ += "/*";
      }
    }
    source_.append(text, copied).append(!once.empty() ? "\n#endif\n" : "\n");
    open_.pop_back();
    if (source_.size() > max_source_bytes) {
      throw PastLimit("with its includes, the source is larger than the limit of 16 MiB");
    }
  }

  void mark_line(std::size_t line) {
    std::string name = open_.back().string();
    std::erase_if(name, [](char c) { return c == '"' || c == '\\' || c == '\n'; });
    source_ += fmt::format("#line {} \"{}\"\n", line, name);
  }

  void include(const Directive& directive) {
    const std::string& quoted = directive.rest;
    if (!quoted.starts_with('"') && !quoted.starts_with('<')) {
      throw Error(
          fmt::format("{}:{}: an #include through a macro cannot be followed; name the file",
                      open_.back().string(), directive.line));
    }
    const std::string name = quoted.substr(1, quoted.find_first_of("\">", 1) - 1);
    std::vector<fs::path> folders = {open_.back().parent_path(), ""};
    folders.insert(folders.end(), search_.begin(), search_.end());
    for (const fs::path& candidate : folders) {
      if (!fs::is_regular_file(folder_ / candidate / name)) continue;
      add((candidate / name).lexically_normal());
      mark_line(directive.line);
      return;
    }
    // It may lie in a branch that is never compiled. Left as an #include, the compiler
    // might find a file that is no part of a trial's key.
    source_ += quoted.starts_with('<') ? "#include " + quoted
                                       : "#error cannot find the included file " + quoted;
  }

  fs::path folder_;
  std::vector<fs::path> search_;
  SeenHeaders seen_;
  bool skips_seen_headers_;
  std::map<fs::path, SourceFile> files_;
  std::vector<fs::path> open_;
  std::string source_;
};

}  // namespace

std::string read_source(const fs::path& folder, const std::vector<std::string>& files,
                        const std::string& options) {
  // Trials and bests are stored under the hash of the text with every include in place, so guarded
  // headers are left out only where that text would pass a limit.
  try {
    return Inliner(folder, options, /*skips_seen_headers=*/false).join(files);
  } catch (const PastLimit&) {
    return Inliner(folder, options, /*skips_seen_headers=*/true).join(files);
  }
}

}  // namespace ocltune
