#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <optional>

#include "ocltune/draft/init/kernel_facts.hpp"
#include "ocltune/draft/scaffold.hpp"
#include "ocltune/draft/syntax/parse.hpp"
#include "ocltune/problem/source/source_scan.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/space/space_spec.hpp"

namespace ocltune {
namespace {

using syntax::MacroLine;

/// Clang stops after some errors, so each try may show further macros.
constexpr int most_tries = 6;

std::string lower_case(std::string name) {
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return name;
}

bool is_tuning_name(const std::string& name) {
  return name_holds(name, {"tile", "block", "group", "wg", "local", "unroll", "vec", "item", "wpt",
                           "per_", "chunk", "thread", "lanes"}) ||
         name == "TS" || name == "VW" || name == "BS";
}

bool names_the_result(const std::string& name) {
  return !is_tuning_name(name) &&
         (is_size_name(name) ||
          name_holds(name, {"iter", "steps", "radius", "bins", "seed", "scale", "max", "offset"}));
}

/// Tells a macro from a mistyped variable. Kernel Tuner's users write block_size_x.
bool looks_like_macro(const std::string& name) {
  return is_identifier(name) && !is_predefined(name) &&
         (name.find("_size_") != std::string::npos || name.starts_with("loop_unroll_factor") ||
          std::ranges::none_of(name, [](unsigned char c) { return std::islower(c) != 0; }));
}

Tokens without_parentheses(Tokens tokens) {
  std::erase_if(tokens, [](const std::string& token) { return token == "(" || token == ")"; });
  return tokens;
}

std::optional<std::int64_t> whole_number(const std::string& token) {
  char* end = nullptr;
  const std::int64_t number = std::strtoll(token.c_str(), &end, 0);
  const bool is_whole =
      end != token.c_str() && std::string_view(end).find_first_not_of("uUlL") == std::string::npos;
  return is_whole && number < (1 << 28) ? std::optional(number) : std::nullopt;
}

/// What a #define gives, if it is a whole number.
std::optional<std::int64_t> defined_number(const MacroLine& line) {
  const Tokens words = without_parentheses(line.words);
  return line.keyword == "define" && words.size() == 2 ? whole_number(words[1]) : std::nullopt;
}

/// The name that a condition asks to be undefined; else empty.
std::string asked_undefined(const MacroLine& line) {
  const Tokens words = without_parentheses(line.words);
  if (line.keyword == "ifndef" && words.size() == 1) return words[0];
  return words.size() == 3 && words[0] == "!" && words[1] == "defined" ? words[2] : "";
}

class KernelReader {
 public:
  KernelReader(const std::string& source, const ScaffoldSettings& settings, Draft& draft)
      : source_(source),
        settings_(settings),
        draft_(draft),
        lines_(syntax::macro_lines(source)),
        uses_(syntax::macro_uses(source, settings.options)),
        given_(syntax::macro_uses("", settings.options).defined),
        compiler_(syntax::compiler_macros(source, settings.options, settings.pool.device)) {
    for (const std::string& name : identifiers(without_comments(source))) facts_.names.insert(name);
  }

  KernelFacts read() && {
    read_definitions();
    for (const std::string& name : uses_.tested) read_condition(name);
    for (int tries = 0; tries < most_tries; ++tries) {
      facts_.program = parse(facts_.tunables);
      if (!add_missing_macros()) break;
    }
    if (!facts_.program.errors.empty()) {
      const std::string guessed = options(facts_.tunables);
      throw Error(fmt::format(
          "it does not build{}; mend it, or give what it needs with --options:\n{}",
          guessed.empty() ? "" : " (with the guess" + guessed + ")", errors_text(facts_.program)));
    }
    choose_kernel();
    find_required_group();
    return std::move(facts_);
  }

 private:
  void advise(std::string comment) { draft_.parameters.push_back({"", "", std::move(comment)}); }

  void add_define(const std::string& name, const Value& value, const std::string& comment) {
    if (defines_.try_emplace(name, value).second) {
      draft_.defines.push_back({name, json_expression(to_literal(value)), comment});
    }
  }

  void read_definition(const MacroLine& line, const std::vector<std::string>& asked) {
    const std::string& name = line.words[0];
    const std::optional<std::int64_t> number = defined_number(line);
    // A problem file defines kernel_tuner, so it must give whatever such a block would.
    const bool is_hidden = std::ranges::count(asked, "kernel_tuner") > 0;
    const bool is_default = is_hidden || (!asked.empty() && asked.back() == name);
    if (given_.contains(name) || line.words.size() < 2 || name.starts_with("grid_size_")) return;
    if (number && is_default && is_identifier(name) && !names_the_result(name)) {
      facts_.tunables.try_emplace(
          name,
          Tunable{*number, {}, name + " has an #ifndef default, so it may be meant for tuning."});
    } else if (is_hidden) {
      add_define(name, number ? Value(*number) : Value::from_text(line.words[1]),
                 "The source gives it this value only without kernel_tuner.");
    } else if (is_default) {
      advise(name + " has an #ifndef default too. List it here if it leaves the result alone.");
    } else if (number && is_tuning_name(name) && asked.empty()) {
      advise(fmt::format("To tune {0}, wrap its #define in #ifndef {0}, and list it here.", name));
    }
  }

  void read_definitions() {
    // For each open condition, the name that it asks to be undefined.
    std::vector<std::string> asked;
    for (const MacroLine& line : lines_) {
      if (line.keyword.starts_with("if")) asked.push_back(asked_undefined(line));
      if (line.keyword.starts_with("el") && !asked.empty()) asked.back().clear();
      if (line.keyword == "endif" && !asked.empty()) asked.pop_back();
      if (line.keyword == "define" && !line.words.empty()) read_definition(line, asked);
    }
  }

  /// For `#ifdef USER / #define SIZE USER / #else / #define SIZE 256`, it is 256.
  std::optional<std::int64_t> value_in_its_absence(const std::string& name) const {
    for (const MacroLine& user : lines_) {
      const Tokens words = without_parentheses(user.words);
      if (user.keyword != "define" || words.size() != 2 || words[1] != name) continue;
      for (const MacroLine& other : lines_) {
        if (defined_number(other) && other.words[0] == words[0]) return defined_number(other);
      }
    }
    return std::nullopt;
  }

  /// The preprocessor takes a name that nothing defines for 0, so Clang does not miss it.
  void read_condition(const std::string& name) {
    std::set<std::int64_t> compared;
    for (const auto& [keyword, all] : lines_) {
      const Tokens words = without_parentheses(all);
      for (std::size_t at = 0; keyword.ends_with("if") && at + 2 < words.size(); ++at) {
        if (words[at + 1] != "==" || (words[at] != name && words[at + 2] != name)) continue;
        if (const auto number = whole_number(words[words[at] == name ? at + 2 : at])) {
          compared.insert(*number);
        }
      }
    }
    if (facts_.tunables.contains(name) && compared.size() > 1) {
      compared.insert(facts_.tunables[name].given);
      facts_.tunables[name].values = compared;
    }
    if (uses_.defined.contains(name) || compiler_.contains(name) || is_predefined(name) ||
        !is_identifier(name) || name == "kernel_tuner") {
      return;
    }
    const std::string reason = "the source tests " + name + ", but never defines it.";
    if (const auto usual = value_in_its_absence(name)) {
      facts_.tunables[name] = {*usual, {}, reason};
    } else if (uses_.evaluated.contains(name)) {
      if (compared.empty()) compared = {0, 1};
      const std::int64_t first = *compared.begin();
      if (compared.size() == 1) compared.insert(first == 0 ? 1 : 0);
      facts_.tunables[name] = {first, compared, reason};
    } else {
      switches_.push_back(name);
      advise(
          fmt::format("The source asks whether {0} is defined. To tune that, write #if {0}, and "
                      "list [0, 1] here.",
                      name));
    }
  }

  std::string options(const std::map<std::string, Tunable>& tunables) const {
    std::string text;
    for (const auto& [name, value] : defines_) text += fmt::format(" -D{}={}", name, value.text());
    for (const auto& [name, tunable] : tunables)
      text += fmt::format(" -D{}={}", name, tunable.given);
    for (const std::string& name : facts_.size_macros) text += fmt::format(" -D{}=64", name);
    return text;
  }

  /// Macros keep their names in the tree where the preprocessor does not need their values.
  syntax::Program parse(const std::map<std::string, Tunable>& tunables) const {
    std::map<std::string, std::int64_t> symbols;
    for (const auto& [name, tunable] : tunables) symbols[name] = tunable.given;
    for (const std::string& name : facts_.size_macros) symbols[name] = 64;
    std::erase_if(symbols,
                  [&](const auto& symbol) { return uses_.evaluated.contains(symbol.first); });
    const std::string all = settings_.options + options(tunables) + " -Dkernel_tuner=1";
    syntax::Program program = syntax::parse(source_, all, compiler_, symbols);
    return program.errors.empty() || symbols.empty() ? program
                                                     : syntax::parse(source_, all, compiler_);
  }

  bool add_missing_macros() {
    const std::string before = options(facts_.tunables);
    for (const auto& [text, name, is_type] : facts_.program.errors) {
      if (!looks_like_macro(name) || std::ranges::count(facts_.size_macros, name) > 0) continue;
      if (name.starts_with("grid_size_")) {
        // As in Kernel Tuner, a problem file defines it from its launch.
        defines_[name] = 8;
      } else if (!is_type && is_tuning_name(name)) {
        facts_.tunables[name] = {8, {}, "the source uses " + name + ", but never defines it."};
      } else if (!is_type && is_size_name(name)) {
        facts_.size_macros.push_back(name);
      } else {
        add_define(name, is_type ? Value("float") : Value(8), undefined_macro_comment(name));
      }
    }
    return options(facts_.tunables) != before;
  }

  void choose_kernel() {
    std::vector<std::string> names;
    for (const syntax::Function& function : facts_.program.functions) {
      if (function.is_kernel) names.push_back(function.name);
    }
    if (names.empty()) {
      const bool is_hidden = facts_.names.contains("kernel") || facts_.names.contains("__kernel");
      throw Error(is_hidden && !switches_.empty()
                      ? fmt::format("its kernels are behind conditions; define what they ask for, "
                                    "as in --options=-D{}",
                                    switches_.front())
                      : "it holds no kernel; name a file with a `kernel void` function");
    }
    std::string wanted =
        settings_.kernel.empty() ? settings_.source.stem().string() : settings_.kernel;
    if (std::ranges::count(names, wanted) == 0) {
      if (!settings_.kernel.empty()) throw unknown_name("kernel", wanted, names);
      wanted = names.front();
    }
    facts_.kernel = *facts_.program.find(wanted);
    draft_.kernel = wanted;
    std::erase(names, wanted);
    draft_.other_kernels = names;
  }

  /// Clang gives the numbers, so the macro behind one shows only when it changes.
  void find_required_group() {
    for (const syntax::Node& size : facts_.kernel.required_group) {
      facts_.required_group.emplace_back(size.number);
    }
    for (const auto& [name, tunable] : facts_.tunables) {
      if (std::ranges::count(facts_.required_group, Polynomial(tunable.given)) == 0) continue;
      std::map<std::string, Tunable> changed = facts_.tunables;
      changed[name].given *= 2;
      const syntax::Program other = parse(changed);
      const syntax::Function* kernel = other.find(facts_.kernel.name);
      for (std::size_t axis = 0; kernel != nullptr && axis < kernel->required_group.size();
           ++axis) {
        if (facts_.required_group[axis] == tunable.given &&
            kernel->required_group[axis].number == 2 * tunable.given) {
          facts_.required_group[axis] = Polynomial::name(name);
        }
      }
    }
  }

  const std::string& source_;
  const ScaffoldSettings& settings_;
  Draft& draft_;
  std::vector<MacroLine> lines_;
  syntax::MacroUses uses_;
  /// By the options.
  std::set<std::string> given_;
  syntax::CompilerMacros compiler_;
  Scope defines_;
  /// Names that the source only asks about.
  std::vector<std::string> switches_;
  KernelFacts facts_;
};

}  // namespace

bool name_holds(std::string name, std::initializer_list<std::string_view> parts) {
  name = lower_case(std::move(name));
  return std::ranges::any_of(
      parts, [&](std::string_view part) { return name.find(part) != std::string::npos; });
}

bool is_size_name(std::string name) {
  name = lower_case(std::move(name));
  return name == "n" || name == "m" || name == "k" || name == "w" || name == "h" || name == "nx" ||
         name == "ny" || name == "nz" || name.starts_with("n_") || name.starts_with("ld") ||
         name_holds(name, {"num", "count", "size", "len", "rows", "cols", "columns", "width",
                           "height", "depth", "dim", "pitch", "total", "elem"});
}

std::string undefined_macro_comment(const std::string& name) {
  return guess_mark + "the source uses " + name + ", but never defines it.";
}

KernelFacts read_kernel(const std::string& source, const ScaffoldSettings& settings, Draft& draft) {
  return KernelReader(source, settings, draft).read();
}

}  // namespace ocltune
