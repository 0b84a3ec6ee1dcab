#pragma once

#include <string>
#include <vector>

#include "ocltune/analysis/report/report.hpp"

namespace ocltune::report {

/// What a POSIX shell reads back as exactly this one word. It is valid UTF-8, whatever the word is.
std::string shell_word(const std::string& word);
std::string shell_line(const std::vector<std::string>& words);

/// `ocltune run`, with everything but the trial's own assignments.
std::string rerun_start(const Report& report, const std::optional<Scope>& failed_sizes);
/// NAME=VALUE, quoted, as it follows that.
std::string assignment_word(const std::string& name, const Value& value);
/// Reruns one trial, at the sizes where it failed.
std::string rerun_command(const Report& report, std::size_t row);

}  // namespace ocltune::report
