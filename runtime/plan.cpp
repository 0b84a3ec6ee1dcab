#include "ocltune/runtime/plan.hpp"

#include <algorithm>
#include <cmath>

#include "ocltune/runtime/compiler_options.hpp"
#include "ocltune/runtime/launches.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

Value default_value(const Parameter& parameter, const Value& stated, const Scope& constants) {
  const auto listed = [&](const Value& value) {
    return std::ranges::find(parameter.values, value);
  };
  Value value = stated;
  if (stated.is_word() && listed(stated) == parameter.values.end()) {
    const Expression expression(stated.word());
    if (expression.names() == std::vector{stated.word()} && parameter.values.front().is_word()) {
      std::vector<std::string> words;
      for (const Value& word : parameter.values) words.push_back(word.text());
      throw unknown_name("value", stated.word(), words);
    }
    value = expression.evaluate(constants);
  }
  return listed(value) == parameter.values.end() ? value : *listed(value);
}

std::string macro_text(const Value& value) {
  if (!value.is_list()) return value.text();
  std::string text;
  for (const Value& item : value.list()) text += (text.empty() ? "" : ",") + macro_text(item);
  return text;
}

bool is_identifier_tail(const std::string& word) {
  return std::ranges::all_of(word,
                             [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

/// A value that is itself an option, or none, is meant for its hole and makes no macro.
bool is_only_an_option(const Plan& plan, const std::string& name, const Value& value) {
  if (!value.is_word() || !(value.word().empty() || value.word().starts_with('-'))) return false;
  std::string options = plan.options;
  for (const std::vector<Step>* steps : {&plan.launches, &plan.setup}) {
    for_each_step(*steps, "",
                  [&](const Step& step, const std::string&) { options += step.options; });
  }
  return options.find("{" + name + "}") != std::string::npos;
}

}  // namespace

std::map<std::string, Expression> scratch_counts(const Plan& plan) {
  std::map<std::string, Expression> counts;
  for (const PlanBuffer& buffer : plan.buffers) {
    if (buffer.scratch) counts[buffer.name] = buffer.count;
  }
  return counts;
}

const std::string& argument_bytes(const Plan& plan, const Argument& argument) {
  if (argument.name.empty()) return argument.bytes;
  const auto file = plan.argument_files.find(argument.name);
  if (file != plan.argument_files.end()) return file->second;
  throw Error("the plan does not hold the bytes of " + argument.name +
              "; tune the problem and export it again");
}

Value as_size(const Value& value) {
  const double number = value.number();
  return std::abs(number) < 0x1p53 && number == std::floor(number) ? Value(value.integer()) : value;
}

Config default_config(const Plan& plan, const Space& space, const Scope& constants) {
  Config config;
  if (!plan.stated_default) {
    space.for_each([&](const Point& point) {
      config = space.config(point);
      return false;
    });
    return config;
  }
  for (const Parameter& parameter : space.parameters()) {
    const auto stated = plan.stated_default->find(parameter.name);
    config[parameter.name] = stated == plan.stated_default->end()
                                 ? parameter.values.front()
                                 : at_place("default." + parameter.name, [&] {
                                     return default_value(parameter, stated->second, constants);
                                   });
  }
  if (const auto point = space.point(config)) config = space.config(space.canonical(*point));
  if (const auto broken = broken_constraint(plan.space, constants, config)) {
    throw Error("default: " + to_text(config) + " breaks the constraint '" + *broken +
                "'; state a default that meets it");
  }
  return config;
}

std::vector<std::pair<std::string, std::string>> macros(const Plan& plan, const Scope& scope) {
  std::vector<std::pair<std::string, std::string>> defined;
  const auto define = [&](const std::string& name) {
    if (plan.launch_only.contains(name)) return;
    const Value& value = scope.at(name);
    if (is_only_an_option(plan, name, value)) return;
    // A command launches no kernel, and its parameters may be any word.
    if (plan.launches.empty() && value.is_word() && !is_option_word(value.word())) return;
    at_place(name, [&] { check_option_value(value); });
    const bool has_no_count = value == 0 && plan.unroll_factors.contains(name);
    defined.emplace_back(name, has_no_count ? "" : macro_text(value));
    if (value.is_word() && is_identifier_tail(value.word())) {
      defined.emplace_back(name + "_" + value.word(), "1");
    }
  };
  for (const ParameterSpec& parameter : plan.space.parameters) define(parameter.name);
  for (const Define& computed : plan.space.defines) define(computed.name);
  return defined;
}

std::string build_options(const Plan& plan, const Scope& scope) {
  std::string options = filled_options(plan.options, scope);
  for (const auto& [name, value] : macros(plan, scope)) {
    if (value.find_first_of(" \t\r\n\"'") != std::string::npos) {
      throw Error("the value '" + value + "' of " + name +
                  " cannot be passed with -D; remove its spaces and quotes");
    }
    options += (options.empty() ? "-D" : " -D") + name + "=" + value;
  }
  return options;
}

std::string build_options(const Plan& plan, const Step& launch, const Scope& scope) {
  const std::string shared = build_options(plan, scope);
  return launch.options.empty() ? shared : shared + " " + filled_options(launch.options, scope);
}

}  // namespace ocltune
