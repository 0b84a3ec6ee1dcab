#include "ocltune/measure/workloads/expected_output.hpp"

#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

ComparedPart part_of(const KernelBuffer& buffer, const Scope& scope) {
  const BufferSpec& spec = buffer.spec();
  return at_place("buffers." + spec.name + ".compare",
                  [&] { return ComparedPart(spec.compare, spec.type, buffer.bytes(), scope); });
}

}  // namespace

ExpectedOutput::ExpectedOutput(const KernelBuffer& buffer, RunOutput content, const Scope& scope)
    : buffer_(buffer),
      content_(std::move(content)),
      hash_(std::hash<std::string>()(content_.bytes)),
      part_(part_of(buffer, scope)) {
  const BufferSpec& spec = buffer.spec();
  const std::size_t bytes = part_.keeps_places()
                                ? buffer.bytes()
                                : leading_bytes(spec.compare, spec.type, buffer.bytes(), scope);
  expected_ = part_.array(this->content().substr(0, bytes), content_.poison, content_.poison,
                          expected_storage_);
}

bool ExpectedOutput::is_intact() const { return hash_ == std::hash<std::string>()(content_.bytes); }

Output ExpectedOutput::beside(std::string_view actual, std::string_view poison,
                              const Scope& scope) {
  const BufferSpec& spec = buffer_.spec();
  const std::size_t bytes = leading_bytes(spec.compare, spec.type, buffer_.bytes(), scope);
  Output output{
      .name = spec.name,
      .type = part_.type(),
      .actual = part_.array(actual.substr(0, bytes), poison, content_.poison, actual_storage_),
      .expected = expected_,
      .tolerance = spec.tolerance,
      .rounding = rounding_};
  if (spec.compare.form != CompareRule::Form::sum) output.poison = content_.poison;
  if (part_.keeps_places()) {
    output.expected = expected_.substr(0, bytes);
    output.actual_poison = poison;
  } else {
    output.name += spec.compare.form == CompareRule::Form::sum ? " (summed)" : " (sorted)";
  }
  // After sorting, an element no longer stands where its fill did.
  if (buffer_.initial() && spec.compare.form != CompareRule::Form::unordered) {
    output.initial = part_.array(std::string_view(*buffer_.initial()).substr(0, bytes),
                                 content_.poison, content_.poison, initial_storage_);
  }
  return output;
}

}  // namespace ocltune
