#include "ocltune/cli/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "ocltune/base/version.hpp"
#include "ocltune/cli/commands.hpp"
#include "ocltune/cli/standard_error.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::cli {
namespace {

// CLI11 would read "-1" as the largest unsigned number.
std::string refuse_negative(const std::string& text) {
  return text.starts_with('-') ? text + " is negative" : "";
}

void refuse_unknown_command(int argc, char** argv, const std::vector<CommandEntry>& commands) {
  if (argc < 2 || argv[1][0] == '-') return;
  std::vector<std::string> names;
  for (const CommandEntry& command : commands) {
    if (command.name == argv[1]) return;
    names.push_back(command.name);
  }
  throw unknown_name("command", argv[1], names);
}

/// For `ocltune help [COMMAND]`.
int print_help(CLI::App& app, int argc, char** argv, const std::vector<CommandEntry>& commands) {
  refuse_unknown_command(argc - 1, argv + 1, commands);
  const bool names_command = argc > 2 && argv[2][0] != '-';
  fmt::print("{}", names_command ? app.get_subcommand(argv[2])->help("ocltune") : app.help());
  return exit_done;
}

/// CLI11 would list the option together with its value, backwards, and suggest nothing.
void refuse_unknown_option(const CLI::App& parser) {
  std::vector<std::string> names;
  for (const CLI::Option* option : parser.get_options()) {
    for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
  }
  for (const std::string& word : parser.remaining()) {
    if (word.starts_with('-') && word != "--") {
      throw unknown_name("option", word.substr(0, word.find('=')), names);
    }
  }
}

int parse_and_run(int argc, char** argv, const std::vector<CommandEntry>& commands) {
  CLI::App app("Finds the fastest correct configuration of an OpenCL kernel.", "ocltune");
  app.set_version_flag("--version", "ocltune " + std::string(version()));
  app.require_subcommand(1);
  std::vector<std::pair<CLI::App*, std::unique_ptr<Command>>> declared;
  for (const CommandEntry& entry : commands) {
    auto& [parser, command] =
        declared.emplace_back(app.add_subcommand(entry.name, entry.summary), entry.create());
    Arguments arguments(*parser);
    command->declare(arguments);
    if (arguments.program_words() == nullptr || argc < 2 || entry.name != argv[1]) continue;
    // CLI11 would split a word such as "[a,b]", and take "tune" for a command.
    char** const end = argv + argc;
    char** const dashes = std::find(argv, end, std::string_view("--"));
    if (dashes != end) arguments.program_words()->assign(dashes + 1, end);
    argc = static_cast<int>(dashes - argv);
  }
  app.footer("Start with:\n  ocltune init KERNEL.cl\n  ocltune tune KERNEL.json");
  if (argc < 2) {
    fmt::print(stderr, "{}", app.help());
    return exit_bad_input;
  }
  if (std::string_view(argv[1]) == "help") return print_help(app, argc, argv, commands);
  refuse_unknown_command(argc, argv, commands);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ExtrasError& error) {
    for (const CLI::App* parser : app.get_subcommands()) refuse_unknown_option(*parser);
    app.exit(error);
    return exit_bad_input;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_done : exit_bad_input;
  }
  for (auto& [parser, command] : declared) {
    if (parser->parsed()) return command->run();
  }
  return exit_bad_input;
}

}  // namespace

template <typename Variable>
void Arguments::add(const std::string& name, Variable& variable, const std::string& help) {
  CLI::Option* option = app_.add_option(name, variable, help);
  if constexpr (std::is_arithmetic_v<Variable> || std::is_same_v<Variable, std::string>) {
    option->capture_default_str();
  }
  if constexpr (std::is_convertible_v<Variable, std::optional<double>>) {
    option->check(refuse_negative);
  }
}

template <typename Variable>
void Arguments::require(const std::string& name, Variable& variable, const std::string& help) {
  app_.add_option(name, variable, help)->required();
}

using Text = const std::string&;
template void Arguments::add(Text, std::string&, Text);
template void Arguments::add(Text, std::size_t&, Text);
template void Arguments::add(Text, double&, Text);
template void Arguments::add(Text, std::optional<std::string>&, Text);
template void Arguments::add(Text, std::optional<std::size_t>&, Text);
template void Arguments::add(Text, std::optional<double>&, Text);
template void Arguments::add(Text, std::vector<std::string>&, Text);
template void Arguments::require(Text, std::string&, Text);
template void Arguments::require(Text, std::vector<std::string>&, Text);

void Arguments::program(Text name, std::vector<std::string>& words, Text help) {
  program_words_ = &words;
  app_.add_option(name)->description(help)->expected(1, -1)->check(
      [](const std::string& word) { return "put -- before the program, as in: -- " + word; });
}

void Arguments::repeated(Text name, std::vector<std::string>& values, Text help) {
  app_.add_option(name, values, help)->allow_extra_args(false);
}

void Arguments::choice(Text name, std::string& variable, const std::vector<std::string>& among,
                       Text help) {
  app_.add_option(name, variable, help)->check(CLI::IsMember(among))->capture_default_str();
}

void Arguments::flag(Text name, bool& variable, Text help) { app_.add_flag(name, variable, help); }

void Arguments::example(Text command_line) { app_.footer("Example:\n  " + command_line); }

int run_command_line(int argc, char** argv, const std::vector<CommandEntry>& commands) {
  ignore_standard_error_failures();
  try {
    const int status = parse_and_run(argc, argv, commands);
    if (std::fflush(stdout) != 0) throw Error("cannot write to standard output");
    return status;
  } catch (const Error& error) {
    fmt::print(stderr, "ocltune: {}\n", error.what());
    return exit_bad_input;
  } catch (const std::exception& error) {
    fmt::print(stderr, "ocltune: {}\n", error.what());
    return exit_no_result;
  }
}

void print_json(const JsonOutput& json) { fmt::print("{}\n", json.text()); }

}  // namespace ocltune::cli
