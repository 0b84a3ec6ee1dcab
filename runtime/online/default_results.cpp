#include "ocltune/runtime/online/default_results.hpp"

#include <algorithm>
#include <utility>

#include "ocltune/runtime/checks/patterns.hpp"
#include "ocltune/runtime/checks/rounding_probe.hpp"
#include "ocltune/runtime/checks/scalars.hpp"

namespace ocltune {

DefaultResults::DefaultResults(const BoundPlan& plan, CopyRun& reference, Contents contents)
    : reference_(reference), contents_(std::move(contents)), plan_(plan) {
  reference.load(contents_);
  reference.run_ms();
  if (const auto write = reference.stray_write()) throw Error("the default " + *write);
  RunOutputs results = reference.outputs();
  for (const BoundBuffer& buffer : plan.buffers()) {
    const auto result = results.find(buffer.spec.name);
    if (result == results.end()) continue;
    const auto initial = [this, &buffer] {
      return std::optional<std::string_view>(current_->at(buffer.spec.name));
    };
    outputs_.emplace_back(buffer.spec, buffer.bytes, initial, std::move(result->second),
                          plan.scope());
  }
}

bool DefaultResults::proves_something() {
  return std::ranges::any_of(outputs_, [&](ComparedOutput& output) {
    const Output results = output.beside({}, {}, plan_.scope());
    if (!has_finite_value(results)) return false;
    const bool is_single = results.expected.size() == results.type.bytes();
    if (is_uniform(results) && (!is_single || Scalars::expected(results).number(0) == 0))
      return false;
    const std::optional<std::string>& initial = contents_.at(output.name());
    return !initial || !passes(output.beside(*initial, {}, plan_.scope()));
  });
}

std::optional<std::string> DefaultResults::find_fault(CopyRun& run, std::size_t poison_turn) {
  run.run_ms(poison_turn);
  if (auto write = run.stray_write()) return write;
  const RunOutputs actual = run.outputs();
  const auto is_wrong = [&](ComparedOutput& output) {
    return !passes(output.beside(actual.at(output.name()), run.scope()));
  };
  if (std::ranges::none_of(outputs_, is_wrong)) return std::nullopt;
  if (!knows_rounding_) measure_rounding_if_near(actual, run.scope());
  const auto wrong = std::ranges::find_if(outputs_, is_wrong);
  if (wrong == outputs_.end()) return std::nullopt;
  // The text is kept on disk, so it shows none of the application's numbers.
  return "gave another '" + wrong->name() + "' than the default had given";
}

std::optional<std::string> DefaultResults::fault_of_default() {
  reference_.load(contents_);
  return find_fault(reference_, 1);
}

void DefaultResults::measure_rounding_if_near(const RunOutputs& actual, const Scope& scope) {
  const auto for_each_content = [&](auto& contents, const auto& visit) {
    for (const PlanBuffer& spec : plan_.plan().buffers) {
      const auto found = contents.find(spec.name);
      if (found != contents.end() && found->second) visit(spec, *found->second);
    }
  };
  std::vector<ComparedOutput*> outputs;
  for (ComparedOutput& output : outputs_) outputs.push_back(&output);
  RoundingProbe probe(outputs, [&](RealInputs& inputs) {
    for_each_content(contents_, [&](const PlanBuffer& spec, const std::string& content) {
      inputs.add(spec.type.scalar, content);
    });
  });
  if (!probe.is_near(actual, scope)) return;
  knows_rounding_ = true;
  probe.measure(plan_.scope(),
                [&](const RoundingProbe::Change& change, const RoundingProbe::Use& use) {
                  changed_ = contents_;
                  for_each_content(changed_, [&](const PlanBuffer& spec, std::string& content) {
                    if (std::optional<std::string> other = change(spec, content))
                      content = std::move(*other);
                  });
                  reference_.load(changed_);
                  reference_.run_ms();
                  const RunOutputs results = reference_.outputs();
                  reference_.load(contents_);
                  current_ = &changed_;
                  RoundingProbe::HeldRun held = use(results);
                  current_ = &contents_;
                  return held;
                });
}

}  // namespace ocltune
