#include "ocltune/analysis/report/command_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "ocltune/analysis/report/html.hpp"
#include "ocltune/base/text.hpp"

namespace ocltune::report {

std::string shell_word(const std::string& word) {
  if (readable(word) == word) return shell_quoted(word);
  // A page cannot hold such bytes, so the shell has to make them.
  std::string quoted = "'";
  for (const char letter : word) {
    const auto byte = static_cast<unsigned char>(letter);
    if (letter == '\'') {
      quoted += "'\\''";
    } else if (letter != '\n' && (byte < ' ' || byte > '~')) {
      quoted += fmt::format("'\"$(printf '\\{:03o}')\"'", byte);
    } else {
      quoted += letter;
    }
  }
  return quoted + "'";
}

std::string shell_line(const std::vector<std::string>& words) {
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), shell_word);
  return fmt::format("{}", fmt::join(quoted, " "));
}

std::string rerun_start(const Report& report, const std::optional<Scope>& failed_sizes) {
  const Origin& origin = report.origin;
  std::vector<std::string> words = {"ocltune", "run", origin.problem};
  if (origin.device) words.insert(words.end(), {"--device", *origin.device});
  Scope sizes = report.sizes;
  for (const auto& [name, size] : failed_sizes.value_or(Scope())) sizes[name] = size;
  // An input has its own sizes; at a check size, the problem makes its own data.
  if (origin.input && !failed_sizes) {
    words.insert(words.end(), {"--input", *origin.input});
    sizes.clear();
  }
  for (const auto& [name, size] : sizes) {
    words.insert(words.end(), {"--size", name + "=" + size.text()});
  }
  if (report.objective) words.push_back("--objective=" + *report.objective);
  if (!report.data.variables.empty()) words.emplace_back("--config");
  return shell_line(words);
}

std::string assignment_word(const std::string& name, const Value& value) {
  return shell_word(to_text({{name, value}}));
}

std::string rerun_command(const Report& report, std::size_t row) {
  std::string command =
      rerun_start(report, report.trials.empty() ? std::nullopt : report.trials[row].failed_sizes);
  for (std::size_t index = 0; index < report.data.variables.size(); ++index) {
    const Variable& variable = report.data.variables[index];
    const Value value = value_of(variable, report.data.rows[row].point[index]);
    command += " " + assignment_word(variable.name, value);
  }
  return command;
}

}  // namespace ocltune::report
