#include "ocltune/problem/dependencies.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <set>
#include <sstream>

#include "ocltune/base/files.hpp"
#include "ocltune/problem/source/source_scan.hpp"
#include "ocltune/runtime/best_entry.hpp"
#include "ocltune/runtime/compiler_options.hpp"
#include "ocltune/runtime/hash.hpp"
#include "ocltune/runtime/launches.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_header_bytes = 16 * mebibyte;
constexpr std::size_t most_headers = 4096;

bool is_file(const fs::path& path) {
  std::error_code missing;
  return fs::is_regular_file(path, missing);
}

bool is_script(const fs::path& file) {
  static const std::set<fs::path> extensions = {".awk", ".bash", ".jar", ".jl", ".js", ".lua", ".m",
                                                ".pl",  ".py",   ".R",   ".rb", ".sh", ".tcl"};
  return extensions.contains(file.extension());
}

std::vector<std::string> split(const std::string& text, const char* separators) {
  std::vector<std::string> parts;
  for (std::size_t at = 0; (at = text.find_first_not_of(separators, at)) != std::string::npos;) {
    parts.push_back(text.substr(at, text.find_first_of(separators, at) - at));
    at += parts.back().size();
  }
  return parts;
}

/// Of a shell's command line. After its first command, a program may be one that it has just built.
std::vector<std::string> programs_in_line(const fs::path& folder, const std::string& line) {
  std::vector<std::string> files;
  bool is_first = true;
  for (const std::string& command : split(line, ";&|\n()`")) {
    const std::vector<std::string> words = split(command.substr(0, command.find('>')), " \t'\"");
    for (std::size_t index = 0; index < words.size(); ++index) {
      const fs::path file = folder / words[index];
      const bool is_output = index > 0 && words[index - 1] == "-o";
      const bool is_program = is_script(file) || (is_first && access(file.c_str(), X_OK) == 0);
      if (is_program && !is_output && is_file(file)) files.push_back(words[index]);
    }
    is_first = false;
  }
  return files;
}

/// The options as each value of a parameter would fill them in.
std::set<std::string> variants_of(const std::string& options, const Plan& plan) {
  std::set<std::string> variants = {options};
  const auto fill = [&](const std::string& name, const Expression& expression) {
    if (options.find("{" + name + "}") == std::string::npos) return;
    try {
      const Value values = expression.evaluate(plan.sizes);
      for (const Value& value : values.is_list() ? values.list() : Value::List{values}) {
        variants.insert(filled_options(options, {{name, value}}));
      }
    } catch (const Error&) {
      // Values that depend on the device are numbers, and name no folder.
    }
  };
  for (const ParameterSpec& parameter : plan.space.parameters)
    fill(parameter.name, parameter.values);
  for (const Define& define : plan.space.defines) fill(define.name, define.value);
  return variants;
}

class HeaderSearch {
 public:
  explicit HeaderSearch(Problem& problem) : problem_(problem) {}

  void add_options(const std::string& options) {
    std::istringstream words(options);
    for (std::string word; words >> std::quoted(word, '"', '\0');) {
      const bool is_folder = word == "-I" || word == "-isystem" || word == "-iquote";
      if (is_folder || word == "-include" || word == "-imacros") {
        if (words >> std::quoted(word)) (is_folder ? folders_ : forced_).insert(word);
      } else if (word.starts_with("-I\"")) {
        std::string rest;
        if (!word.ends_with('"')) std::getline(words, rest, '"');
        folders_.insert(word.substr(3, word.find('"', 3) - 3) + rest);
      } else if (word.starts_with("-I")) {
        folders_.insert(word.substr(2));
      }
    }
  }

  void run() {
    for (const std::string& name : forced_) look_for(name, "");
    if (problem_.source.find("#include") != std::string::npos) follow(problem_.source, "");
  }

 private:
  void follow(const std::string& text, const fs::path& own_folder) {
    for (const Directive& directive : directives(without_comments(text))) {
      const std::string& quoted = directive.rest;
      if (directive.keyword != "include" || quoted.empty()) continue;
      if (quoted.front() != '"' && quoted.front() != '<') {
        throw Error("an #include through a macro cannot be followed; name the file");
      }
      look_for(quoted.substr(1, quoted.find_first_of("\">", 1) - 1), own_folder);
    }
  }

  /// Launches may differ in their folders, so every file of that name counts.
  void look_for(const std::string& name, const fs::path& own_folder) {
    add((own_folder / name).lexically_normal());
    for (const std::string& folder : folders_) add((fs::path(folder) / name).lexically_normal());
  }

  void add(const fs::path& header) {
    // The compiler starts from the current folder. A look-up may be made from any other.
    const fs::path file = is_file(header) ? header : problem_.folder / header;
    if (!is_file(file) || !seen_.insert(header).second) return;
    if (seen_.size() > most_headers) throw Error("it includes more than the limit of 4096 headers");
    const std::string text = read_text(file, max_header_bytes);
    problem_.headers[header] = source_hash(text);
    at_place(header.string(), [&] { follow(text, header.parent_path()); });
  }

  Problem& problem_;
  std::set<std::string> folders_;
  std::set<std::string> forced_;
  std::set<fs::path> seen_;
};

}  // namespace

std::string fingerprints(Problem& problem, const std::vector<std::string>& files) {
  const fs::path folder = problem.folder;
  problem.folder_files.insert(problem.folder_files.end(), files.begin(), files.end());
  std::string lines;
  for (const std::string& file : files) {
    lines += file + " " + content_hash(read_bytes(folder / file, max_data_bytes)) + "\n";
  }
  return lines;
}

std::vector<std::string> program_files(const fs::path& folder,
                                       const std::vector<std::string>& command) {
  // An interpreter's script need not be executable, nor have an extension.
  const auto operand =
      std::find_if(command.begin() + 1, command.end(),
                   [](const std::string& argument) { return !argument.starts_with('-'); });
  const bool may_interpret = operand != command.end() && !command.front().starts_with('.');
  std::vector<std::string> files;
  for (const std::string& argument : command) {
    std::error_code not_a_file;
    const fs::path file = folder / argument;
    const bool is_program = (may_interpret && argument == *operand) ||
                            access(file.c_str(), X_OK) == 0 || is_script(file);
    if (is_program && fs::is_regular_file(file, not_a_file)) files.push_back(argument);
  }
  return files;
}

void find_headers(Problem& problem, const std::vector<Step>& steps) {
  std::set<std::string> all_options = {problem.plan.options};
  for_each_step(steps, "",
                [&](const Step& step, const std::string&) { all_options.insert(step.options); });
  HeaderSearch search(problem);
  for (const std::string& options : all_options) {
    for (const std::string& variant : variants_of(options, problem.plan))
      search.add_options(variant);
  }
  search.run();
}

void find_programs(Problem& problem, const std::vector<std::string>& command, bool search_path) {
  const fs::path folder = problem.folder;
  const auto add = [&](const std::string& name, const fs::path& file) {
    if (access(file.c_str(), R_OK) == 0)
      problem.programs[name] = content_hash(read_bytes(file, max_data_bytes));
  };
  for (const std::string& argument : command) {
    if (is_file(folder / argument)) continue;
    for (const std::string& name : programs_in_line(folder, argument)) add(name, folder / name);
  }
  const char* path = std::getenv("PATH");
  if (!search_path || path == nullptr || command.front().find('/') != std::string::npos) return;
  for (const std::string& place : split(path, ":")) {
    const fs::path file = folder / place / command.front();
    if (is_file(file) && access(file.c_str(), X_OK) == 0) return add(command.front(), file);
  }
}

}  // namespace ocltune
