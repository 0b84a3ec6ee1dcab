#include "ocltune/problem/problem_checks.hpp"

#include <algorithm>

#include "ocltune/problem/kernel_tuner_macros.hpp"
#include "ocltune/problem/source/source_outline.hpp"
#include "ocltune/problem/source/source_scan.hpp"
#include "ocltune/runtime/launches.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

/// `read` holds the visible names that were read from a buffer, and so may be read again.
void check_steps(const std::vector<Step>& steps, const std::string& place,
                 std::vector<std::string> visible, std::set<std::string> read = {}) {
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Step& step = steps[index];
    const std::string inner = place + "[" + std::to_string(index) + "]";
    for (const Expression& expression : expressions_of(step)) {
      check_expression(expression, inner, visible);
    }
    if (step.is_launch() || (step.is_read() && read.contains(step.variable))) continue;
    if (std::ranges::count(visible, step.variable) > 0) {
      throw Error(inner + (step.is_read() ? ".as" : ".for") + ": the name '" + step.variable +
                  "' is taken; choose another");
    }
    if (step.is_read()) {
      visible.push_back(step.variable);
      read.insert(step.variable);
      continue;
    }
    std::vector<std::string> inside = visible;
    if (!step.variable.empty()) inside.push_back(step.variable);
    check_steps(step.body, inner + ".launches", inside, read);
  }
}

bool mentions(const std::vector<std::string>& words, const std::set<std::string>& tuned) {
  return std::ranges::any_of(words, [&](const std::string& word) {
    // A word also defines NAME_word, and pasted tokens can spell anything.
    return word == "##" || std::ranges::any_of(tuned, [&](const std::string& name) {
             return word == name || word.starts_with(name + "_");
           });
  });
}

/// The positions of the setup's steps that may depend on a parameter.
std::set<std::size_t> find_tuned_setup(const Plan& plan, const std::string& code) {
  if (plan.setup.empty()) return {};
  const std::set<std::string> tuned = tuned_names(plan);
  const std::vector<Definition> definitions = outline(code);
  std::set<std::size_t> positions;
  for (std::size_t position = 0; position < plan.setup.size(); ++position) {
    bool found = mentions(identifiers(plan.options), tuned);
    for_each_step({plan.setup[position]}, "", [&](const Step& step, const std::string&) {
      for (const Expression& used : expressions_of(step)) found |= mentions(used.names(), tuned);
      if (!step.is_launch()) return;
      const std::vector<const Definition*> reached = reachable_from(definitions, step.kernel);
      found |= reached.empty() || mentions(identifiers(step.options), tuned);
      for (const Definition* definition : reached) {
        found |= mentions(definition->tokens, tuned);
        for (const Tokens& condition : definition->conditions) found |= mentions(condition, tuned);
      }
    });
    if (found) positions.insert(position);
  }
  return positions;
}

void check_compare_rule(const CompareRule& rule, const std::string& place, const Plan& plan) {
  std::vector<std::string> visible = visible_names(plan);
  if (rule.count) check_expression(*rule.count, place, visible);
  // Every configuration is compared in the same elements.
  for (const std::string& name : tuned_names(plan)) std::erase(visible, name);
  for (const auto& [from, to] : rule.except_ranges) {
    for (const Expression& end : {from, to}) check_expression(end, place + ".except", visible);
  }
  visible.emplace_back("i");
  if (rule.except_where) check_expression(*rule.except_where, place + ".except", visible);
}

void check_buffer(const BufferSpec& buffer, const Plan& plan, bool is_in_setup) {
  const std::string place = "buffers." + buffer.name;
  const std::vector<std::string> visible = visible_names(plan);
  std::vector<std::string> in_formula = names_of(plan.sizes);
  in_formula.emplace_back("i");
  for (const Fill& content : {buffer.fill, buffer.expect}) {
    if (content.kind == Fill::Kind::formula) check_expression(content.formula, place, in_formula);
  }
  std::vector<Expression> fixed = buffer.fill.values;
  fixed.push_back(buffer.count);
  const std::set<std::string> tuned = tuned_names(plan);
  for (const Expression& expression : fixed) {
    check_expression(expression, place, visible);
    for (const std::string& name : expression.names()) {
      const bool has_data =
          buffer.fill.kind == Fill::Kind::file || buffer.fill.kind == Fill::Kind::command;
      if ((buffer.scratch && !has_data) || !tuned.contains(name)) continue;
      throw Error(place + ": '" + expression.text() + "' depends on " + name +
                  ", but only a scratch buffer that no file or command fills may differ between "
                  "configurations");
    }
  }
  if (buffer.stored_as) check_expression(*buffer.stored_as, place + ".stored_as", visible);
  check_compare_rule(buffer.compare, place + ".compare", plan);
  if (!buffer.is_writable() && buffer.fill.kind == Fill::Kind::none && !is_in_setup) {
    throw Error(place + ": an input needs a 'fill'; or mark it as 'output' or 'scratch'");
  }
}

}  // namespace

Scope with_sizes(Scope sizes, const Scope& changes) {
  for (const auto& [name, value] : changes) {
    if (!sizes.contains(name)) throw unknown_name("size", name, names_of(sizes));
    sizes[name] = value;
  }
  return sizes;
}

std::vector<std::string> visible_names(const Plan& plan) {
  std::vector<std::string> names = names_of(plan.sizes);
  for (const ParameterSpec& parameter : plan.space.parameters) names.push_back(parameter.name);
  for (const Define& define : plan.space.defines) names.push_back(define.name);
  for (const std::string& property : device_property_names()) names.push_back(property);
  return names;
}

std::set<std::string> tuned_names(const Plan& plan) {
  std::set<std::string> tuned;
  for (const ParameterSpec& parameter : plan.space.parameters) tuned.insert(parameter.name);
  const auto is_tuned = [&](const std::string& name) { return tuned.contains(name); };
  for (std::size_t before = 0; before != tuned.size();) {
    before = tuned.size();
    for (const Define& define : plan.space.defines) {
      if (std::ranges::any_of(define.value.names(), is_tuned)) tuned.insert(define.name);
    }
  }
  return tuned;
}

void check_expression(const Expression& expression, const std::string& place,
                      const std::vector<std::string>& visible) {
  for (const std::string& name : expression.names()) {
    if (std::ranges::find(visible, name) != visible.end()) continue;
    throw Error(place + ": in '" + expression.text() +
                "': " + unknown_name("name", name, visible).what());
  }
}

void check_names(const Problem& problem) {
  const std::vector<std::string> visible = visible_names(problem.plan);
  check_steps(problem.plan.launches, "launches", visible);
  for (const Scope& sizes : problem.check_sizes) {
    at_place("check_sizes", [&] { with_sizes(problem.plan.sizes, sizes); });
  }
  const auto& [flops, bytes, local_bytes] = problem.counts;
  if (flops) check_expression(*flops, "flops", visible);
  if (bytes) check_expression(*bytes, "bytes", visible);
  if (local_bytes) check_expression(*local_bytes, "local_bytes", visible);
}

void check_kernel_description(const Plan& plan, const KernelDescription& description) {
  std::set<std::string> in_setup;
  for_each_step(description.setup, "", [&](const Step& step, const std::string&) {
    for (const Argument& argument : step.args) in_setup.insert(argument.name);
  });
  for (const BufferSpec& buffer : description.buffers) {
    check_buffer(buffer, plan, in_setup.contains(buffer.name));
  }
  if (std::ranges::none_of(description.buffers, &BufferSpec::output)) {
    throw Error(
        "buffers: none has \"output\": true, so a wrong result could win; mark the kernel's "
        "results");
  }
  check_steps(description.setup, "setup", visible_names(plan));
  check_steps(description.reference, "reference", visible_names(plan));
}

void link_to_source(Plan& plan, const std::string& source) {
  const std::string code = without_comments(source);
  add_kernel_tuner_macros(plan, code);
  plan.tuned_setup = find_tuned_setup(plan, code);
  std::string options = plan.options;
  for_each_step(plan.launches, "",
                [&](const Step& step, const std::string&) { options += " " + step.options; });
  const std::vector<std::string> words = identifiers(code + " " + options);
  const std::set<std::string> mentioned(words.begin(), words.end());
  const bool pastes_tokens = code.find("##") != std::string::npos;

  std::set<std::string> passed;
  const auto link = [&](const std::string& name, bool may_be_word) {
    // A word also defines NAME_word.
    const auto variant = mentioned.lower_bound(name + "_");
    const bool has_variant =
        may_be_word && variant != mentioned.end() && variant->starts_with(name + "_");
    (pastes_tokens || has_variant || mentioned.contains(name) ? passed : plan.launch_only)
        .insert(name);
  };
  for (const ParameterSpec& parameter : plan.space.parameters) {
    const Expression& values = parameter.values;
    link(parameter.name,
         !values.names().empty() || values.text().find_first_of("'\"") != std::string::npos);
  }
  for (const Define& define : plan.space.defines) link(define.name, true);
  if (const auto complaint = overridden_macro(code, passed, options)) throw Error(*complaint);
}

}  // namespace ocltune
