#include "ocltune/runtime/checks/compared_output.hpp"

#include <utility>

#include "ocltune/space/error.hpp"

namespace ocltune {

ComparedOutput::ComparedOutput(const PlanBuffer& spec, std::size_t bytes, Initial initial,
                               RunOutput content, const Scope& scope)
    : spec_(spec),
      bytes_(bytes),
      initial_(std::move(initial)),
      content_(std::move(content)),
      hash_(std::hash<std::string>()(content_.bytes)),
      part_(at_place("buffers." + spec.name + ".compare",
                     [&] { return ComparedPart(spec.compare, spec.type, bytes, scope); })) {
  const std::size_t kept =
      part_.keeps_places() ? bytes : leading_bytes(spec.compare, spec.type, bytes, scope);
  expected_ = part_.array(this->content().substr(0, kept), content_.poison, content_.poison,
                          expected_storage_);
}

bool ComparedOutput::is_intact() const { return hash_ == std::hash<std::string>()(content_.bytes); }

Output ComparedOutput::beside(std::string_view actual, std::string_view poison,
                              const Scope& scope) {
  const std::size_t bytes = leading_bytes(spec_.compare, spec_.type, bytes_, scope);
  Output output{
      .name = spec_.name,
      .type = part_.type(),
      .actual = part_.array(actual.substr(0, bytes), poison, content_.poison, actual_storage_),
      .expected = expected_,
      .tolerance = spec_.tolerance,
      .rounding = rounding_};
  if (spec_.compare.form != CompareRule::Form::sum) output.poison = content_.poison;
  if (part_.keeps_places()) {
    output.expected = expected_.substr(0, bytes);
    output.actual_poison = poison;
  } else {
    output.name += spec_.compare.form == CompareRule::Form::sum ? " (summed)" : " (sorted)";
  }
  // After sorting, an element no longer stands where its fill did.
  if (const auto initial = initial_();
      initial && spec_.compare.form != CompareRule::Form::unordered) {
    output.initial =
        part_.array(initial->substr(0, bytes), content_.poison, content_.poison, initial_storage_);
  }
  return output;
}

}  // namespace ocltune
