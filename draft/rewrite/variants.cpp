#include "ocltune/draft/variants.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <climits>

#include "ocltune/device/devices.hpp"
#include "ocltune/draft/rewrite/variant_space.hpp"
#include "ocltune/draft/syntax/parse.hpp"
#include "ocltune/problem/problem_checks.hpp"
#include "ocltune/problem/problem_file.hpp"
#include "ocltune/problem/source/source_scan.hpp"
#include "ocltune/runtime/best_entry.hpp"
#include "ocltune/runtime/launches.hpp"
#include "ocltune/space/error.hpp"
#include "ocltune/store/study.hpp"

namespace ocltune {
namespace {

using syntax::KernelVariants;

const char* const merging_macros =
#include "draft/rewrite/merging.cl.inc"
    ;

std::vector<std::string> kinds_of(const KernelVariants& variants,
                                  const syntax::LaunchFacts& facts) {
  std::vector<std::string> kinds;
  if (variants.merging != KernelVariants::Merging::none) kinds.emplace_back("merged work-items");
  if (variants.has_lockstep) kinds.emplace_back("vectors");
  if (variants.can_swap) kinds.emplace_back("swapped axes");
  if (variants.can_unroll) kinds.emplace_back("unrolled loops");
  if (!facts.unshared.empty()) kinds.emplace_back("no aliasing");
  if (!facts.constants.empty()) kinds.emplace_back("constant scalars");
  return kinds;
}

bool can_keep_symbols(const syntax::Program& program) {
  const auto is_variable = [](const syntax::Node& node) { return node.variable >= 0; };
  // Such a length is a constant only while the variable is one, which a variant does not ensure.
  const auto is_sized_by_variable = [&](const syntax::Variable& array) {
    return syntax::any_node(syntax::make_block(array.extents), is_variable);
  };
  return program.errors.empty() && std::ranges::none_of(program.variables, is_sized_by_variable) &&
         std::ranges::count(program.functions, "", &syntax::Function::obstacle) ==
             std::ssize(program.functions);
}

class Rewriter {
 public:
  Rewriter(const Problem& problem, const std::string& device)
      : original_(problem), result_{problem}, plan_(result_.problem.plan) {
    const DeviceInfo info = select_devices(device).front().info;
    is_cpu_ = info.is_cpu();
    const Scope constants = constants_of(plan_.sizes, info);
    default_ = default_config(plan_, open_space(problem, info), constants);
    scope_ = full_scope(plan_.space, constants, default_);
    options_ = build_options(plan_, scope_);
    compiler_ = syntax::compiler_macros(problem.source, options_, device);
    uses_ = syntax::macro_uses(problem.source, options_);
    for_each_step(problem.plan.launches, "", [&](const Step& step, const std::string&) {
      taken_.insert(step.variable);
      if (!step.is_launch()) return;
      if (launches_[step.kernel].empty()) result_.kernels.push_back({step.kernel});
      launches_[step.kernel].push_back(&step);
    });
    for (const std::string& name : visible_names(plan_)) taken_.insert(name);
    taken_.insert(uses_.defined.begin(), uses_.defined.end());
    variable_names_taken_ = taken_;
    for (const std::string& name : identifiers(without_comments(problem.source)))
      taken_.insert(name);
  }

  Rewritten rewrite() && {
    parse();
    toggle_ = free_name("REWRITE", taken_);
    for (RewrittenKernel& kernel : result_.kernels) {
      try {
        rewrite_kernel(kernel);
      } catch (const Error& error) {
        kernel.notes.emplace_back(error.what());
      }
    }
    if (!result_.has_variants()) return {original_, result_.kernels};
    plan_.space.parameters.insert(plan_.space.parameters.begin(), {toggle_, Expression("[0, 1]")});
    if (plan_.stated_default) (*plan_.stated_default)[toggle_] = 0;
    pin_macros();
    add_first_tries();
    plan_.launches = with_variant_launches(original_.plan.launches);
    std::string& source = result_.problem.source;
    source = fmt::format(
        "// With {0}=0, this is the original source. Its generated variants follow it.\n"
        "{1}{2}\n#if {0}\n#line 1 \"variants\"\n{3}{4}#endif\n",
        toggle_, compiler_check(), source, hiding_macros(), code_);
    plan_.generated = {source_hash(original_.source), source,
                       problem_id(blank_entry(original_, {}))};
    return std::move(result_);
  }

 private:
  /// Whether its value can differ between the sizes or devices at which the default runs.
  bool follows_sizes(const Expression& expression) const {
    return std::ranges::any_of(expression.names(), [&](const std::string& name) {
      const std::vector<Define>& defines = original_.plan.space.defines;
      const auto define = std::ranges::find(defines, name, &Define::name);
      return define != defines.end() ? follows_sizes(define->value) : !default_.contains(name);
    });
  }

  /// A define that follows the sizes keeps its name if it can, so that one source serves them all.
  void parse() {
    for (const auto& [name, expression] : original_.plan.space.defines) {
      const Value& value = scope_.at(name);
      if (follows_sizes(expression) && !plan_.launch_only.contains(name) && value.is_integer() &&
          value.integer() >= 0 && value.integer() <= INT_MAX && !uses_.evaluated.contains(name) &&
          original_.source.find("##") == std::string::npos) {
        symbols_[name] = value.integer();
      }
    }
    program_ = syntax::parse(original_.source, options_, compiler_, symbols_);
    if (symbols_.empty() || can_keep_symbols(program_)) return;
    symbols_.clear();
    program_ = syntax::parse(original_.source, options_, compiler_);
  }

  /// The variants hold the source as it is with the default's macros.
  void pin_macros() {
    const auto pin = [&](const std::string& name) {
      plan_.space.constraints.emplace_back(
          fmt::format("not {} or {} == {}", toggle_, name, to_literal(scope_.at(name))));
    };
    for (const ParameterSpec& parameter : original_.plan.space.parameters) pin(parameter.name);
    for (const auto& [name, expression] : original_.plan.space.defines) {
      const bool is_passed = !plan_.launch_only.contains(name) ||
                             plan_.options.find("{" + name + "}") != std::string::npos;
      if (is_passed && follows_sizes(expression) && !symbols_.contains(name)) pin(name);
    }
  }

  /// The original's work-group shapes can far outnumber the variants, and seldom gain as much.
  void add_first_tries() {
    std::vector<Config> tries;
    for (const auto& [kernel, space] : spaces_) {
      double items = 1;
      for (const Expression& range : launches_.at(kernel)[0]->global) {
        items *= is_known(range) ? range.evaluate(scope_).number() : 1024;
      }
      const std::vector<Config> own = space.promising(is_cpu_, items);
      tries.resize(std::max(tries.size(), own.size()), {{toggle_, 1}});
      for (std::size_t at = 0; at < own.size(); ++at)
        tries[at].insert(own[at].begin(), own[at].end());
    }
    plan_.try_first.insert(plan_.try_first.end(), tries.begin(), tries.end());
  }

  /// Before the launches start.
  bool is_known(const Expression& expression) const {
    return std::ranges::all_of(expression.names(),
                               [&](const std::string& name) { return scope_.contains(name); });
  }

  /// Refuses a compiler that would have taken other branches of the preprocessor.
  std::string compiler_check() const {
    const std::set<std::string> given = syntax::macro_uses("", options_).defined;
    std::vector<std::string> differences;
    for (const std::string& name : uses_.tested) {
      const auto known = compiler_.find(name);
      if (given.contains(name) || (known == compiler_.end() && is_predefined(name))) continue;
      const auto text = known == compiler_.end() ? std::nullopt : known->second;
      differences.push_back(fmt::format("{}defined({})", text ? "!" : "", name));
      if (text && uses_.evaluated.contains(name) && Value::from_text(*text).is_integer()) {
        differences.push_back(name + " != " + *text);
      }
    }
    if (differences.empty()) return "";
    return fmt::format(
        "#if {} && ({})\n#error the variants were generated for a compiler with other "
        "macros\n#endif\n",
        toggle_, fmt::join(differences, " || \\\n    "));
  }

  /// The variants' text is expanded already, so a macro that is named like a function or a type
  /// must not apply again.
  std::string hiding_macros() const {
    std::string lines;
    for (const std::string& name : uses_.defined) {
      if (program_.find(name) != nullptr || find_element_type(name))
        lines += "#undef " + name + "\n";
    }
    return lines;
  }

  /// The text of an integer that is the same in all launches, at every size that is checked.
  std::optional<std::string> constant_text(const std::vector<const Step*>& launches,
                                           std::size_t index, const std::string& name) {
    const Argument& argument = launches[0]->args[index];
    if (argument.kind != Argument::Kind::value || argument.type.lanes > 1 ||
        is_real(argument.type.scalar)) {
      return std::nullopt;
    }
    const Expression& value = argument.values[0];
    const auto is_same = [&](const Step* launch) {
      const std::vector<Expression>& other = launch->args[index].values;
      return other.size() == 1 && other[0].text() == value.text();
    };
    const auto stays = [&](const std::string& size) {
      const auto changes = [&](const Scope& sizes) { return sizes.contains(size); };
      // A captured size is one that changed between launches.
      return !plan_.captured && plan_.sizes.contains(size) &&
             std::ranges::none_of(original_.check_sizes, changes);
    };
    if (!std::ranges::all_of(launches, is_same) || !std::ranges::all_of(value.names(), stays))
      return {};
    if (value.names().empty()) return std::to_string(value.evaluate({}).integer());
    const std::string define = free_name("VALUE_OF_" + name, taken_);
    plan_.space.defines.push_back({define, Expression("int(" + value.text() + ")")});
    return define;
  }

  syntax::LaunchFacts facts_of(const syntax::Function& kernel) {
    const std::vector<const Step*>& launches = launches_.at(kernel.name);
    syntax::LaunchFacts facts{launches[0]->global.size(), true};
    for (const Step* launch : launches) {
      if (!launch->options.empty()) throw Error("its launch has options of its own");
      if (launch->global.size() != facts.dimensions)
        throw Error("its launches differ in their axes");
      if (launch->args.size() != kernel.parameters.size()) {
        throw Error("its launch gives another number of arguments than it takes");
      }
      const auto is_stated = [&](const Expression& size) {
        return is_known(size) && size.evaluate(scope_).truth();
      };
      facts.has_group &= !launch->local.empty() && std::ranges::all_of(launch->local, is_stated);
    }
    for (std::size_t index = 0; index < kernel.parameters.size(); ++index) {
      const syntax::Variable& parameter = program_.variables[kernel.parameters[index]];
      const auto is_alone = [&](const Step* launch) {
        const Argument& argument = launch->args[index];
        return argument.kind == Argument::Kind::buffer &&
               std::ranges::count(launch->args, argument.name, &Argument::name) == 1;
      };
      if (parameter.type.kind == syntax::Type::Kind::pointer &&
          std::ranges::all_of(launches, is_alone)) {
        facts.unshared.insert(index);
      }
      if (!parameter.type.is_integer()) continue;
      if (const auto text = constant_text(launches, index, parameter.name))
        facts.constants[index] = *text;
    }
    return facts;
  }

  void rewrite_kernel(RewrittenKernel& kernel) {
    if (!program_.errors.empty()) throw Error(syntax::errors_text(program_));
    const syntax::Function* function = program_.find(kernel.name);
    if (function == nullptr) throw Error("the default's source does not define it");
    for (const std::string& name : taken_) {
      if (name.starts_with("ot_") || name.starts_with("OT_") ||
          name == syntax::variant_name(kernel.name)) {
        throw Error("the source uses the name " + name + ", as generated variants do");
      }
    }
    const syntax::LaunchFacts facts = facts_of(*function);
    const KernelVariants& variants = variants_[kernel.name] =
        syntax::write_variants(program_, *function, facts, variable_names_taken_);
    kernel.notes = variants.notes;
    kernel.variants = kinds_of(variants, facts);
    if (kernel.variants.empty()) return;
    const std::string suffix = result_.kernels.size() > 1 ? "_" + kernel.name : "";
    const VariantSpace& space =
        spaces_.try_emplace(kernel.name, plan_, variants, facts.dimensions, toggle_, suffix, taken_)
            .first->second;
    code_ += undefinitions_;
    const std::string macros = space.macro_lines() + "\n" + merging_macros;
    code_ += "\n" + macros + "\n" + variants.code;
    undefinitions_.clear();
    for (const std::string& name : syntax::macro_uses(macros, "").defined) {
      undefinitions_ += "#undef " + name + "\n";
    }
  }

  std::vector<Step> with_variant_launches(const std::vector<Step>& steps) {
    std::vector<Step> all;
    for (const Step& step : steps) {
      all.push_back(step);
      all.back().body = with_variant_launches(step.body);
      const auto space = spaces_.find(step.kernel);
      if (space == spaces_.end()) continue;
      const std::string also = step.when ? " and (" + step.when->text() + ")" : "";
      all.back().when = Expression("not " + toggle_ + also);
      all.push_back(space->second.launch(step));
      all.back().when = Expression(toggle_ + also);
    }
    return all;
  }

  const Problem& original_;
  Rewritten result_;
  Plan& plan_;
  bool is_cpu_ = false;
  Config default_;
  /// With the default's values.
  Scope scope_;
  std::string options_;
  std::map<std::string, std::vector<const Step*>> launches_;

  syntax::CompilerMacros compiler_;
  syntax::MacroUses uses_;
  std::map<std::string, std::int64_t> symbols_;
  syntax::Program program_;
  /// The names that no new parameter may have, and those that no variable may have.
  std::set<std::string> taken_;
  std::set<std::string> variable_names_taken_;

  std::string toggle_;
  std::map<std::string, KernelVariants> variants_;
  std::map<std::string, VariantSpace> spaces_;
  std::string code_;
  /// What the next kernel's code must begin with.
  std::string undefinitions_;
};

}  // namespace

bool Rewritten::has_variants() const {
  return std::ranges::any_of(
      kernels, [](const RewrittenKernel& kernel) { return !kernel.variants.empty(); });
}

Rewritten with_variants(const Problem& problem, const std::string& device) {
  if (problem.workload != kernel_workload_name) {
    throw Error(problem.origin +
                ": only a problem with a 'source' and 'launches' can be rewritten");
  }
  if (problem.plan.generated) {
    throw Error(problem.origin +
                ": it has generated variants already; rewrite the original problem");
  }
  Rewritten rewritten = Rewriter(problem, device).rewrite();
  rewritten.problem.wants_variants = false;
  return rewritten;
}

}  // namespace ocltune
