#include "ocltune/measure/workloads/fault_review.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "ocltune/runtime/checks/patterns.hpp"
#include "ocltune/runtime/checks/rounding_probe.hpp"
#include "ocltune/runtime/checks/scalars.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

/// What may go into running the reference again, once it has had one run.
constexpr double steadiness_ms = 1000;

}  // namespace

FaultReview::FaultReview(ExpectedOutputs& outputs, Reference& reference, BufferSet& buffers,
                         const WorkloadContext& context)
    : outputs_(outputs), reference_(reference), buffers_(buffers), context_(context) {}

std::optional<std::string> FaultReview::review(const RunOutputs& actual, const Config& config,
                                               const Scope& scope) {
  std::optional<std::string> mismatch = mismatch_beyond_rounding(actual, scope);
  if (!mismatch || !std::ranges::all_of(outputs_, &ExpectedOutput::is_intact)) return mismatch;
  const bool differs_from_reference = std::ranges::any_of(outputs_, [&](ExpectedOutput& output) {
    return !output.buffer().spec().has_expect() &&
           !passes(output.beside(actual.at(output.name()), scope));
  });
  if (differs_from_reference && reference_.is_on_device()) {
    if (reference_.is_default() && config == context_.default_config) refuse_as_unsteady(*mismatch);
    refuse_unsteady_reference();
    if (reference_.is_default()) refuse_partial_default(actual, config, scope);
  }
  for (ExpectedOutput& output : outputs_) {
    if (!is_permutation(output.beside(actual.at(output.name()), scope))) continue;
    *mismatch += "\n'" + output.name() +
                 "' holds the right values in another order; if any order will do, give it "
                 "\"compare\": \"unordered\"";
  }
  return mismatch;
}

std::optional<std::string> FaultReview::mismatch_beyond_rounding(const RunOutputs& actual,
                                                                 const Scope& scope) {
  if (!knows_rounding_) measure_rounding_if_near(actual, scope);
  for (ExpectedOutput& output : outputs_) {
    if (auto mismatch = find_mismatch(output.beside(actual.at(output.name()), scope))) {
      return mismatch;
    }
  }
  return std::nullopt;
}

void FaultReview::measure_rounding_if_near(const RunOutputs& actual, const Scope& scope) {
  std::vector<ComparedOutput*> outputs;
  for (ExpectedOutput& output : outputs_) outputs.push_back(&output);
  RoundingProbe probe(outputs, [&](RealInputs& inputs) {
    for (const auto& [name, buffer] : buffers_.all()) {
      if (buffer.initial()) inputs.add(buffer.spec().type.scalar, *buffer.initial());
    }
  });
  if (!probe.is_near(actual, scope)) return;
  knows_rounding_ = true;
  try {
    probe.measure(reference_.scope(), [&](const RoundingProbe::Change& change,
                                          const RoundingProbe::Use& use) {
      return buffers_.with_changed_fills(
          [&](const KernelBuffer& buffer) { return change(buffer.spec(), *buffer.initial()); },
          [&] { return use(reference_.run_on_device(buffers_, 0)); });
    });
  } catch (const Failure& failure) {
    // A default that only stands in for a command or a file need not work.
    if (reference_.is_on_device()) throw;
    context_.session->abandon();
    if (failure.status() == Status::bad_write) buffers_.mend_stray_writes();
  }
}

void FaultReview::refuse_partial_default(const RunOutputs& actual, const Config& config,
                                         const Scope& scope) {
  std::string message;
  for (ExpectedOutput& output : outputs_) {
    const Output compared = output.beside(actual.at(output.name()), scope);
    if (passes(compared)) continue;
    if (!only_writes_more(compared)) return;
    message = fmt::format(
        "{} leaves {} of {} elements of '{}' unwritten, and {} wrote some of them, so one of the "
        "two is wrong. State a default that is right, or give a 'reference'. If those elements "
        "must stay as they are, give the buffer a 'fill'; if they do not matter, leave them out "
        "with 'compare'",
        reference_.name(), count_unwritten(compared), Scalars::expected(compared).size(),
        output.name(), to_text(config));
  }
  throw Error(message);
}

void FaultReview::refuse_unsteady_reference() {
  if (is_known_steady_) return;
  const double run_ms = reference_.run_ms();
  for (std::size_t run = 0; run < poison_turns; ++run) {
    if (run > 0 && static_cast<double>(run) * run_ms > steadiness_ms) break;
    RunOutputs again = reference_.run_on_device(buffers_, (run + 1) % poison_turns);
    for (const ExpectedOutput& output : outputs_) {
      if (output.buffer().spec().has_expect()) again[output.name()].bytes = output.content();
    }
    if (const auto mismatch = mismatch_beyond_rounding(again, reference_.scope())) {
      refuse_as_unsteady(*mismatch);
    }
  }
  is_known_steady_ = true;
}

void FaultReview::refuse_as_unsteady(const std::string& mismatch) const {
  throw Error(fmt::format(
      "{} is not deterministic: it differs from itself from run to run, so nothing can be compared "
      "with it. If its results may vary, give the output \"compare\": \"unordered\" or \"sum\", "
      "leave a region out with \"compare\": {{\"except\": …}}, or add a 'verify' command. If not, "
      "it has a race, or reads memory that it never wrote or that lies outside its buffers. In "
      "its second run, {}",
      reference_.name(), mismatch));
}

}  // namespace ocltune
