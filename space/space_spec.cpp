#include "ocltune/space/space_spec.hpp"

#include <algorithm>
#include <exception>

#include "ocltune/space/dependency_order.hpp"
#include "ocltune/space/language/operators.hpp"
#include "ocltune/space/language/tokens.hpp"

namespace ocltune {
namespace {

constexpr std::size_t max_defines = 1000;

bool is_name_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || letter == '_';
}

Scope joined(const Scope& constants, const Config& config) {
  Scope scope = config;
  scope.insert(constants.begin(), constants.end());
  return scope;
}

}  // namespace

bool is_identifier(std::string_view name) {
  return !name.empty() && std::ranges::all_of(name, is_name_letter) &&
         (name[0] < '0' || name[0] > '9') && read_token(name, 0).kind == Token::Kind::name;
}

bool is_option_word(std::string_view word) {
  return !word.empty() && std::ranges::all_of(word, [](char letter) {
    return is_name_letter(letter) ||
           std::string_view(".+-/:=@").find(letter) != std::string_view::npos;
  });
}

void check_option_value(const Value& value) {
  if (value.is_word() && !is_option_word(value.word())) {
    throw Error("the word " + in_quotes(value.word()) +
                " cannot be passed in a -D option; use only letters, digits and _ . + - / : = @");
  }
}

std::vector<std::size_t> define_order(const SpaceSpec& spec) {
  if (spec.defines.size() > max_defines) {
    throw Error("there are more defines than the limit of " + std::to_string(max_defines));
  }
  std::vector<Dependent> items;
  items.reserve(spec.defines.size());
  for (const Define& define : spec.defines) items.push_back({define.name, define.value.names()});
  return dependency_order(items, "the defines");
}

Scope full_scope(const SpaceSpec& spec, const Scope& constants, const Config& config) {
  Scope scope = joined(constants, config);
  for (const std::size_t index : define_order(spec)) {
    const Define& define = spec.defines[index];
    Value value = at_place("define " + define.name, [&] { return define.value.evaluate(scope); });
    scope.insert_or_assign(define.name, std::move(value));
  }
  return scope;
}

std::optional<std::string> broken_constraint(const SpaceSpec& spec, const Scope& constants,
                                             const Config& config) {
  Scope scope = joined(constants, config);
  std::vector<std::string> without_result;
  const auto has_inputs = [&](const Expression& expression) {
    return std::ranges::find_first_of(expression.names(), without_result) ==
           expression.names().end();
  };
  std::optional<std::string> broken_define;
  for (const std::size_t index : define_order(spec)) {
    const Define& define = spec.defines[index];
    try {
      if (has_inputs(define.value)) {
        scope.insert_or_assign(define.name, define.value.evaluate(scope));
        continue;
      }
    } catch (const NoResult&) {
      if (!broken_define) broken_define = define.value.text();
    }
    without_result.push_back(define.name);
  }
  // A constraint may misuse a value that a later one excludes.
  std::exception_ptr misuse;
  for (const Expression& constraint : spec.constraints) {
    try {
      if (has_inputs(constraint) && !constraint.evaluate(scope).truth()) return constraint.text();
    } catch (const NoResult&) {
      return constraint.text();
    } catch (const Error&) {
      if (!misuse) misuse = std::current_exception();
    }
  }
  if (misuse) std::rethrow_exception(misuse);
  return broken_define;
}

}  // namespace ocltune
