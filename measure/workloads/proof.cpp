#include "ocltune/measure/workloads/proof.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "ocltune/measure/workloads/fills.hpp"
#include "ocltune/problem/output_error.hpp"
#include "ocltune/runtime/checks/patterns.hpp"
#include "ocltune/runtime/checks/rounding.hpp"
#include "ocltune/runtime/checks/scalars.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

/// So few elements may be flags or extremes, which nearly all random inputs set alike.
constexpr std::size_t few_elements = 256;

bool is_random(const BufferSpec& spec) {
  return spec.fill.kind == Fill::Kind::random || spec.fill.kind == Fill::Kind::range;
}

/// The content with every scalar set to its smallest, or its largest.
std::string levelled(Scalar scalar, const std::string& bytes, bool to_largest) {
  const Scalars scalars({scalar}, bytes);
  std::size_t extreme = 0;
  for (std::size_t index = 0; index < scalars.size(); ++index) {
    if ((scalars.number(index) > scalars.number(extreme)) == to_largest) extreme = index;
  }
  std::string level;
  while (level.size() < bytes.size()) level += scalars.bytes(extreme);
  return level;
}

class Proof {
 public:
  Proof(Reference& reference, BufferSet& buffers, const WorkloadContext& context)
      : reference_(reference), buffers_(buffers), context_(context) {}

  void require(ExpectedOutputs& outputs) {
    bool is_proven = false;
    for (ExpectedOutput& output : outputs) {
      const Output compared = output.beside({}, {}, reference_.scope());
      if (compared.expected.empty()) continue;
      if (output.buffer().spec().has_expect()) {
        is_proven = true;
        continue;
      }
      if (!has_finite_value(compared)) {
        throw Error(fmt::format(
            "{} leaves all of '{}' unwritten, NaN or infinite, which proves nothing; check its "
            "arguments, give the buffer a 'fill' if the kernel adds to it, or give the inputs a "
            "'fill' range that does not overflow",
            reference_.name(), output.name()));
      }
      if (const bool uniform = is_uniform(compared); is_untouched(output)) {
        untouched_.push_back(output.name());
      } else if (uniform) {
        uniform_.push_back(&output);
      } else {
        is_proven = true;
      }
    }
    if (is_proven) return;
    if (uniform_.empty() && !untouched_.empty()) {
      throw Error(fmt::format(
          "'{}' would pass untouched, as {} changes nothing there that the comparison can see, "
          "which proves nothing; check the arguments and the fills, or the 'compare' key; if that "
          "is the right result, state it as 'expect'",
          fmt::join(untouched_, "', '"), reference_.name()));
    }
    if (!uniform_.empty()) require_dependence();
  }

 private:
  /// Alone, that is no fault: beside the results, an output may be a flag that stays down.
  bool is_untouched(ExpectedOutput& output) const {
    const KernelBuffer& buffer = output.buffer();
    if (!buffer.initial()) return false;
    Output untouched = output.beside(*buffer.initial(), {}, reference_.scope());
    if (!passes(untouched)) return false;
    untouched.tolerance.reset();
    if (!buffer.spec().tolerance || passes(untouched)) return true;
    throw Error(fmt::format(
        "'{}' would pass untouched, as its 'tolerance' exceeds all that {} changes, which proves "
        "nothing; lower the tolerance or leave it out, or choose fills that make the change larger",
        output.name(), reference_.name()));
  }

  /// An integer that is not random may be an index, or a length, which must stay as it is.
  bool can_vary(const KernelBuffer& buffer) const {
    return is_real(buffer.spec().type.scalar) ||
           (is_random(buffer.spec()) && context_.problem.plan.setup.empty());
  }

  bool differ_with(const BufferSet::Change& change) {
    const RunOutputs results = buffers_.with_changed_fills(
        [&](const KernelBuffer& buffer) {
          return can_vary(buffer) ? change(buffer) : std::nullopt;
        },
        [&] { return reference_.results(buffers_); });
    return std::ranges::any_of(uniform_, [&](ExpectedOutput* output) {
      return !passes(output->beside(results.at(output->name()), reference_.scope()));
    });
  }

  void require_dependence() {
    const bool are_few = std::ranges::all_of(uniform_, [&](ExpectedOutput* output) {
      const Output compared = output->beside({}, {}, reference_.scope());
      return compared.expected.size() <= few_elements * compared.type.bytes();
    });
    // A single result is always uniform. It is tested once, on the search's inputs.
    if (are_few && context_.seed != 0) return;
    const bool has_fixed_input = std::ranges::any_of(buffers_.all(), [&](const auto& entry) {
      const KernelBuffer& buffer = entry.second;
      return !buffer.spec().is_writable() && !can_vary(buffer) &&
             buffer.initial()->view().find_first_not_of('\0') != std::string::npos;
    });
    const bool has_only_arguments = std::ranges::all_of(
        buffers_.all(), [](const auto& entry) { return entry.second.spec().is_writable(); });
    const bool has_random_input = std::ranges::any_of(buffers_.all(), [&](const auto& entry) {
      return is_random(entry.second.spec()) && can_vary(entry.second);
    });
    // The constant may follow from the fixed input, unless that leaves random data without effect.
    if (has_fixed_input && (are_few || !has_random_input)) return;
    if ((are_few && has_only_arguments) || varies(are_few)) return;
    const ExpectedOutput& first = *uniform_.front();
    throw Error(fmt::format(
        "{} gives '{}' one constant ({}) whatever the inputs, which proves nothing; choose fills "
        "on which the result depends, or state the constant as \"expect\": {{\"formula\": …}}",
        reference_.name(), first.name(),
        load_number(first.buffer().spec().type.scalar, first.content().data())));
  }

  bool varies(bool may_level) {
    WorkloadContext reseeded = context_;
    ++reseeded.seed;
    const auto other = [&](const KernelBuffer& buffer) -> std::optional<std::string> {
      const BufferSpec& spec = buffer.spec();
      if (is_real(spec.type.scalar) && (!is_random(spec) || !context_.problem.plan.setup.empty())) {
        return scaled(spec.type.scalar, std::string(*buffer.initial()), 0.9);
      }
      return std::string(make_fill(spec, buffer.bytes(), reference_.scope(), reseeded));
    };
    const auto level = [](bool to_largest) {
      return [to_largest](const KernelBuffer& buffer) -> std::optional<std::string> {
        return levelled(buffer.spec().type.scalar, std::string(*buffer.initial()), to_largest);
      };
    };
    return differ_with(other) ||
           (may_level && (differ_with(level(false)) || differ_with(level(true))));
  }

  Reference& reference_;
  BufferSet& buffers_;
  const WorkloadContext& context_;
  std::vector<std::string> untouched_;
  std::vector<ExpectedOutput*> uniform_;
};

}  // namespace

void require_proof(ExpectedOutputs& outputs, Reference& reference, BufferSet& buffers,
                   const WorkloadContext& context) {
  Proof(reference, buffers, context).require(outputs);
}

void require_proof_under(double limit, ExpectedOutputs& outputs, const Scope& scope) {
  for (ExpectedOutput& output : outputs) {
    if (!output.buffer().initial()) continue;
    const Output untouched = output.beside(*output.buffer().initial(), {}, scope);
    if (passes(untouched) || find_mismatch_beyond(untouched, limit)) continue;
    throw Error(fmt::format(
        "'{}' would pass untouched with an error of {:.3g}, so the limit of {:g} proves nothing; "
        "lower it, or choose fills that make the change larger",
        output.name(), output_error(untouched), limit));
  }
}

}  // namespace ocltune
