#include "ocltune/runtime/checks/rounding_probe.hpp"

#include <algorithm>
#include <array>

#include "ocltune/runtime/checks/patterns.hpp"
#include "ocltune/runtime/checks/scalars.hpp"

namespace ocltune {
namespace {

constexpr std::uint64_t nudged_runs = 4;
/// A shorter sum of floats loses too little to matter.
constexpr double terms_of_long_sum = 65'536;
/// They move a sum of terms, or of their squares, to different places between two powers of two.
constexpr std::array scale_factors = {0.93, 0.84, 0.75, 0.6};

bool may_round(const Output& output) { return is_real(output.type.scalar) && !output.tolerance; }

Output view_of(const RoundingProbe::Held& held) {
  return {.type = held.type, .actual = held.actual, .initial = held.initial};
}

RoundingProbe::Change scaling(double factor) {
  return [factor](const PlanBuffer& spec, std::string_view content) -> std::optional<std::string> {
    if (!is_real(spec.type.scalar)) return std::nullopt;
    return scaled(spec.type.scalar, std::string(content), factor);
  };
}

}  // namespace

bool RoundingProbe::is_near(const RunOutputs& actual, const Scope& scope) {
  const auto is_exact_and_wrong = [&](ComparedOutput* output) {
    const Output compared = output->beside(actual.at(output->name()), scope);
    return !may_round(compared) && !passes(compared);
  };
  if (std::ranges::any_of(outputs_, is_exact_and_wrong)) return false;
  add_inputs_(inputs_);
  if (inputs_.empty()) return false;
  for (ComparedOutput* output : outputs_) {
    Output compared = output->beside(actual.at(output->name()), scope);
    if (!may_round(compared) || compared.expected.empty()) continue;
    most_[output] = inputs_.most_rounding(compared);
    fewest_results_ = std::min(fewest_results_, Scalars::expected(compared).size());
    compared.tolerance = {most_[output], precision_of(compared.type.scalar).relative_tolerance};
    if (!passes(compared)) return false;
  }
  return true;
}

void RoundingProbe::measure(const Scope& reference_scope, const Run& run) {
  const Use hold = [&](const RunOutputs& outputs) {
    HeldRun held;
    for (const auto& [output, bound] : most_) {
      const Output compared = output->beside(outputs.at(output->name()), reference_scope);
      held[output] = {compared.type, std::string(compared.actual), std::string(compared.initial)};
    }
    return held;
  };
  const HeldRun plain = run([](const PlanBuffer&, std::string_view) { return std::nullopt; }, hold);
  for (std::uint64_t seed = 0; seed < nudged_runs; ++seed) {
    const Change nudge = [&](const PlanBuffer& spec,
                             std::string_view content) -> std::optional<std::string> {
      if (!is_real(spec.type.scalar)) return std::nullopt;
      return inputs_.nudged(spec.type.scalar, std::string(content), fewest_results_,
                            seed + std::hash<std::string>()(spec.name));
    };
    for (const auto& [output, nudged] : run(nudge, hold)) {
      output->rounding().resize(output->bytes() / size_of(output->spec().type.scalar));
      add_rounding(view_of(plain.at(output)), view_of(nudged), most_.at(output),
                   output->rounding());
    }
  }
  if (inputs_.terms_of_each(fewest_results_) >= terms_of_long_sum) {
    const HeldRun halved = run(scaling(0.5), hold);
    for (const double factor : scale_factors) {
      for (const auto& [output, shrunk] : run(scaling(factor), hold)) {
        add_bias(view_of(plain.at(output)), view_of(halved.at(output)), view_of(shrunk), factor,
                 most_.at(output), output->rounding());
      }
    }
  }
  for (const auto& [output, bound] : most_) {
    share_rounding(output->beside({}, {}, reference_scope), output->rounding());
  }
}

}  // namespace ocltune
