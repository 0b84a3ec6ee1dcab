#include "ocltune/draft/syntax/macros.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <iterator>
#include <sstream>

#include "ocltune/device/failure.hpp"
#include "ocltune/device/session.hpp"
#include "ocltune/problem/source/source_scan.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::syntax {
namespace {

/// The names whose values a condition uses, as opposed to those after `defined`.
void add_evaluated(const Tokens& words, std::set<std::string>& names) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    if (words[at] == "defined") {
      at += at + 1 < words.size() && words[at + 1] == "(" ? 2 : 1;
    } else if (is_name_token(words[at])) {
      names.insert(words[at]);
    }
  }
}

bool may_be_the_compilers(const std::string& name) {
  constexpr std::array suffixes = {"_MAX", "_MIN", "_BIT", "_BITS"};
  constexpr std::array names = {"NULL", "NAN", "INFINITY", "MAXFLOAT", "HUGE_VAL", "HUGE_VALF"};
  return !name.starts_with("__has_") &&
         (is_predefined(name) || name.starts_with("M_") || name.starts_with("POCL_") ||
          std::ranges::count(names, name) > 0 ||
          std::ranges::any_of(suffixes, [&](const char* end) { return name.ends_with(end); }));
}

/// A kernel that copies out a line for each macro that is defined: its name and its text.
std::string listing_kernel(const std::vector<std::string>& names) {
  std::string source =
      "#define QUOTED(x) #x\n#define TEXT(x) QUOTED(x)\nconstant char lines[] = \"\"\n";
  for (const std::string& name : names) {
    source += fmt::format("#ifdef {0}\n\"{0} \" TEXT({0}) \"\\n\"\n#endif\n", name);
  }
  return source +
         ";\nkernel void list(global char* to, int room) {\n"
         "  for (int i = 0; i < sizeof lines && i < room; ++i) to[i] = lines[i];\n}\n";
}

CompilerMacros ask(const Device& device, const std::vector<std::string>& names,
                   const std::string& options) {
  Session session(device);
  std::string text(std::size_t{1} << 16, '\0');
  const cl::Buffer buffer(session.context(), CL_MEM_COPY_HOST_PTR, text.size(), text.data());
  cl::Kernel kernel = session.kernel(listing_kernel(names), options, "list");
  kernel.setArg(0, buffer);
  kernel.setArg(1, static_cast<cl_int>(text.size() - 1));
  session.queue().enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(1), cl::NDRange(1));
  session.queue().enqueueReadBuffer(buffer, CL_TRUE, 0, text.size(), text.data());
  CompilerMacros macros;
  for (const std::string& name : names) macros[name] = std::nullopt;
  std::istringstream lines(text.substr(0, text.find('\0')));
  for (std::string name, value; lines >> name && std::getline(lines, value);) {
    macros[name] = value.substr(1);
  }
  return macros;
}

}  // namespace

std::vector<MacroLine> macro_lines(const std::string& source) {
  std::string code = without_comments(source);
  for (std::size_t at = 0; (at = code.find("\\\n", at)) != std::string::npos;) {
    code.replace(at, 2, "  ");
  }
  std::vector<MacroLine> lines;
  for (const Directive& line : directives(code)) {
    lines.push_back({line.keyword, tokens_of(line.rest)});
  }
  return lines;
}

std::vector<std::string> frontend_options(const std::string& options) {
  std::vector<std::string> words(1);
  bool is_quoted = false;
  for (const char c : options) {
    const std::string& word = words.back();
    if (c == '"') {
      is_quoted = !is_quoted;
    } else if (is_quoted || std::isspace(static_cast<unsigned char>(c)) == 0) {
      words.back() += c;
    } else if (!word.empty() && word != "-D" && word != "-U") {
      words.emplace_back();
    }
  }
  std::erase_if(words, [](const std::string& word) {
    return !word.starts_with("-D") && !word.starts_with("-U") && !word.starts_with("-cl-std=") &&
           word != "-cl-single-precision-constant" && word != "-cl-fast-relaxed-math";
  });
  return words;
}

MacroUses macro_uses(const std::string& source, const std::string& options) {
  std::vector<MacroLine> lines = macro_lines(source);
  for (const std::string& option : frontend_options(options)) {
    if (option.starts_with("-D")) lines.push_back({"define", tokens_of(option.substr(2))});
  }
  std::erase_if(lines, [](const MacroLine& line) { return line.words.empty(); });
  MacroUses uses;
  for (const auto& [keyword, words] : lines) {
    if (keyword == "define") uses.defined.insert(words[0]);
    if (keyword == "if" || keyword == "elif") add_evaluated(words, uses.evaluated);
    if (!keyword.starts_with("if") && !keyword.starts_with("elif")) continue;
    std::ranges::copy_if(words, std::inserter(uses.tested, uses.tested.end()), is_name_token);
  }
  for (std::size_t known = 0; known != uses.evaluated.size();) {
    known = uses.evaluated.size();
    for (const auto& [keyword, words] : lines) {
      if (keyword != "define" || !uses.evaluated.contains(words[0])) continue;
      add_evaluated(words, uses.evaluated);
      std::ranges::copy_if(words, std::inserter(uses.tested, uses.tested.end()), is_name_token);
    }
  }
  uses.tested.erase("defined");
  return uses;
}

CompilerMacros compiler_macros(const std::string& source, const std::string& options,
                               const std::string& device) {
  Device chosen;
  try {
    chosen = select_devices(device).front();
  } catch (const Error&) {
    return {};
  }
  std::vector<std::string> names;
  std::ranges::copy_if(macro_uses(source, options).tested, std::back_inserter(names),
                       may_be_the_compilers);
  std::string language;
  for (const std::string& option : frontend_options(options)) {
    if (option.starts_with("-cl-")) language += " " + option;
  }
  CompilerMacros macros;
  try {
    if (!names.empty()) macros = ask(chosen, names, language);
  } catch (const Failure& failure) {
    throw Error("the compiler of " + chosen.info.name + " does not list its macros:\n" +
                failure.what());
  } catch (const cl::Error& error) {
    throw Error(chosen.info.name + " does not list its macros: " + describe(error));
  }
  if (!chosen.info.has_extension("cl_khr_fp64")) macros["cl_khr_fp64"] = std::nullopt;
  return macros;
}

}  // namespace ocltune::syntax
