#include "ocltune/draft/capture/kernel_traits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "ocltune/draft/syntax/effects.hpp"
#include "ocltune/draft/syntax/parse.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/space/space_spec.hpp"

namespace ocltune::capture {
namespace {

using namespace syntax;

std::vector<std::pair<std::string, std::string>> macros_of(const std::string& source,
                                                           const std::string& options) {
  std::vector<std::pair<std::string, std::string>> macros;
  const auto add = [&](const std::string& name, const std::string& value) {
    const auto has_name = [&](const auto& macro) { return macro.first == name; };
    if (is_identifier(name) && !value.empty() && is_option_word(value) &&
        std::ranges::none_of(macros, has_name)) {
      macros.emplace_back(name, value);
    }
  };
  for (const std::string& option : frontend_options(options)) {
    const std::size_t equals = option.find('=');
    if (!option.starts_with("-D") || equals == std::string::npos) continue;
    add(option.substr(2, equals - 2), option.substr(equals + 1));
  }
  const std::vector<MacroLine> lines = macro_lines(source);
  for (std::size_t at = 1; at < lines.size(); ++at) {
    const auto& [keyword, words] = lines[at];
    if (keyword == "define" && words.size() == 2 && lines[at - 1].keyword == "ifndef" &&
        lines[at - 1].words == Tokens{words[0]}) {
      add(words[0], words[1]);
    }
  }
  return macros;
}

ParameterTraits parameter_traits(const Variable& variable) {
  const Type& type = variable.type;
  const bool is_pointer = type.kind == Type::Kind::pointer;
  const bool has_element = type.kind == Type::Kind::number ||
                           (is_pointer && (type.target == Type::Kind::number || type.has_element));
  return {variable.name, has_element ? std::optional(type.element) : std::nullopt,
          is_pointer && type.space != AddressSpace::in_local, type.is_const,
          type.kind == Type::Kind::record};
}

std::string group_use_of(const Program& program, const Function& kernel) {
  if (!kernel.required_group.empty()) return "the kernel requires it";
  for (const Function* function : reached_from(program, kernel)) {
    if (!function->obstacle.empty()) return "the kernel was not wholly understood";
  }
  const Node* use = find_group_use(program, kernel);
  if (use == nullptr) return "";
  return use->kind == Node::Kind::call ? "the kernel calls " + use->text
                                       : "the kernel uses local memory";
}

void describe(const Program& program, const Function& kernel, KernelTraits& traits) {
  for (std::size_t index = 0; index < kernel.parameters.size(); ++index) {
    traits.parameters[index] = parameter_traits(program.variables.at(kernel.parameters[index]));
  }
  const auto reaches = [&](const std::function<bool(const Node&)>& test) {
    return find_reached(program, kernel.body, test) != nullptr;
  };
  traits.has_atomics =
      reaches([&](const Node& node) { return is_built_in(program, node, BuiltIn::atomic); });
  traits.has_real_atomics = reaches([&](const Node& node) {
    const bool exchanges = node.text.find("xchg") != std::string::npos ||
                           node.text.find("exchange") != std::string::npos;
    return is_built_in(program, node, BuiltIn::atomic) &&
           (exchanges || (node.type.kind == Type::Kind::number && !node.type.is_integer()));
  });
  traits.prints = reaches(
      [](const Node& node) { return node.kind == Node::Kind::call && node.text == "printf"; });
  traits.group_use = group_use_of(program, kernel);
}

}  // namespace

KernelTraits TraitReader::traits_of(const LaunchRecord& record, const std::string& source,
                                    const std::string& options) {
  KernelTraits traits{.parameters = std::vector<ParameterTraits>(record.layout.size()),
                      .macros = macros_of(source, options)};
  try {
    const std::pair key(record.program, record.device);
    if (!programs_.contains(key)) {
      programs_.emplace(key,
                        parse(source, options, compiler_macros(source, options, record.device)));
    }
    const Program& program = programs_.at(key);
    if (!program.errors.empty()) throw Error(program.errors.front().text);
    const Function* kernel = program.find(record.kernel);
    if (kernel == nullptr || kernel->parameters.size() != record.layout.size()) {
      throw Error("the kernel was not found in it");
    }
    describe(program, *kernel, traits);
  } catch (const Error& error) {
    traits.group_use = fmt::format("the source was not parsed ({})", error.what());
  }
  std::set<std::string> taken;
  for (std::size_t index = 0; index < traits.parameters.size(); ++index) {
    std::string& name = traits.parameters[index].name;
    // A word such as "in" has a meaning in expressions.
    if (!name.empty() && !is_identifier(name)) name += '_';
    if (!is_identifier(name)) name = fmt::format("arg{}", index);
    while (!taken.insert(name).second) name += '_';
  }
  return traits;
}

}  // namespace ocltune::capture
