#pragma once

#include "ocltune/base/json_output.hpp"
#include "ocltune/cli/command_line.hpp"

namespace ocltune::cli {

CommandEntry devices_command();
CommandEntry space_command();
CommandEntry tune_command();
CommandEntry run_command();
CommandEntry init_command();
CommandEntry rewrite_command();
CommandEntry capture_command();
CommandEntry exec_command();

CommandEntry best_command();
CommandEntry check_command();
CommandEntry export_command();
CommandEntry import_command();
CommandEntry forget_command();

CommandEntry probe_command();
CommandEntry compare_command();
CommandEntry report_command();

CommandEntry replay_command();
CommandEntry fit_command();
CommandEntry predict_command();
CommandEntry explain_command();

CommandEntry mi_command();

/// What --json prints.
void print_json(const JsonOutput& json);

}  // namespace ocltune::cli
