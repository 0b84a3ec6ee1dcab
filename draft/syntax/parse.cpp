#include "ocltune/draft/syntax/parse.hpp"

#include <sys/wait.h>

#include <filesystem>

#include "ocltune/base/child.hpp"
#include "ocltune/base/files.hpp"
#include "ocltune/draft/syntax/tree_json.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::syntax {
namespace {

namespace fs = std::filesystem;

std::string named_parser;

std::string parser_program() {
  if (!named_parser.empty()) return named_parser;
  constexpr const char* name = "ocltune-parse";
  std::error_code unknown;
  const fs::path beside = fs::read_symlink("/proc/self/exe", unknown).parent_path() / name;
  return fs::exists(beside, unknown) ? beside.string() : name;
}

std::vector<std::string> clang_arguments(const std::string& options, const CompilerMacros& macros) {
  std::vector<std::string> arguments;
  for (const auto& [name, text] : macros) {
    arguments.push_back("-U" + name);
    if (name == "cl_khr_fp64" && !text) {
      arguments.insert(arguments.end(), {"-Xclang", "-cl-ext=-cl_khr_fp64,-__opencl_c_fp64"});
    }
    if (!text) continue;
    // Any other text may use the compiler's own names, so the macro stays unexpanded.
    const bool is_whole = text->find_first_not_of("0123456789") == std::string::npos;
    arguments.push_back("-D" + name + "=" + (is_whole ? *text : name));
  }
  for (std::string& option : frontend_options(options)) arguments.push_back(std::move(option));
  return arguments;
}

}  // namespace

void use_parser_program(const std::string& path) { named_parser = path; }

Program parse(const std::string& source, const std::string& options, const CompilerMacros& macros,
              const std::map<std::string, std::int64_t>& symbols) {
  const TemporaryFolder folder;
  std::string request;
  nlohmann::json::to_cbor(ParseRequest{source, clang_arguments(options, macros), symbols}, request);
  const ProgramResult result =
      at_place("reading a kernel needs the program ocltune-parse, beside ocltune", [&] {
        ProgramResult ended = run_program(
            {parser_program(), folder.write("request", request), "tree"}, folder.path());
        // The dynamic loader ends with this status where Clang's libraries are missing.
        if (WIFEXITED(ended.wait_status) && WEXITSTATUS(ended.wait_status) == 127) {
          throw Error(ended.errors);
        }
        return ended;
      });
  if (result.wait_status != 0) {
    return {.errors = {{"Clang crashed on it, or passed its limit of 20 s or 2 GiB (" +
                        describe_exit(result.wait_status) + ")"}}};
  }
  return nlohmann::json::from_cbor(read_bytes(folder.path("tree"), 1024 * mebibyte));
}

std::string errors_text(const Program& program) {
  std::string text;
  for (std::size_t index = 0; index < program.errors.size() && index < 5; ++index) {
    text += (index == 0 ? "" : "\n") + program.errors[index].text;
  }
  return text;
}

}  // namespace ocltune::syntax
