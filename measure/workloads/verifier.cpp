#include "ocltune/measure/workloads/verifier.hpp"

#include "ocltune/measure/workloads/exchange_folder.hpp"
#include "ocltune/runtime/hash.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {

Verifier::Verifier(const KernelDescription& description, const VerifyFunction& function,
                   const ExpectedOutputs& expected, BufferSet& buffers,
                   const WorkloadContext& context)
    : description_(description),
      function_(function),
      expected_(expected),
      buffers_(buffers),
      context_(context) {}

std::optional<std::string> Verifier::find_fault(const RunOutputs& actual, const Config& config) {
  std::string key = to_text(config);
  for (const auto& [name, output] : actual) key += content_hash(output.bytes);
  if (accepted_.contains(key)) return std::nullopt;
  std::optional<std::string> fault = ask(actual, config);
  if (!fault) accepted_.insert(key);
  return fault;
}

void Verifier::require_proof() {
  buffers_.restore(0);
  RunOutputs untouched;
  for (auto& [name, buffer] : buffers_.all()) {
    if (buffer.spec().output) untouched[name].bytes = buffer.copy();
  }
  if (ask(untouched, context_.default_config)) return;
  throw Error("verify: it accepts '" + untouched.begin()->first +
              "' as it is before any kernel has run, which proves nothing; make it fail then. An "
              "output without a 'fill' holds NaN, for which every comparison is false");
}

std::optional<std::string> Verifier::ask(const RunOutputs& actual, const Config& config) {
  std::vector<ExchangedArray> arrays = initial_arrays(buffers_.all());
  for (ExchangedArray& array : arrays) {
    if (actual.contains(array.name)) array.name += ".before";
  }
  for (const auto& [name, output] : actual) {
    arrays.push_back({name, buffers_.at(name), output.bytes});
  }
  for (const ExpectedOutput& output : expected_) {
    arrays.push_back({output.name() + ".expected", output.buffer(), output.content()});
  }
  if (function_) {
    HostArrays host(context_.sizes);
    for (const auto& [name, buffer, bytes] : arrays)
      host.add(name, buffer.spec().type.scalar, bytes);
    if (at_place("verify", [&] { return function_(host, config); })) return std::nullopt;
    return "the 'verify' function rejects the outputs";
  }
  try {
    const ExchangeFolder folder(description_.verify_command, arrays, context_, config);
  } catch (const CommandFailed& failure) {
    return "verify: " + std::string(failure.what());
  }
  return std::nullopt;
}

}  // namespace ocltune
