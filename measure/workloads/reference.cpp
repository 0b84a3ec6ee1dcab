#include "ocltune/measure/workloads/reference.hpp"

#include "ocltune/measure/worker/shared_references.hpp"
#include "ocltune/measure/workloads/exchange_folder.hpp"
#include "ocltune/measure/workloads/fills.hpp"
#include "ocltune/runtime/hash.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {

RunOutputs read_outputs(const FreshRunner& runner, BufferSet& buffers) {
  RunOutputs outputs;
  for (const auto& [name, buffer] : buffers.all()) {
    if (!buffer.spec().output) continue;
    KernelBuffer& holder = runner.holder(buffers, name);
    outputs[name] = {holder.copy(), std::string(holder.poison_element())};
  }
  return outputs;
}

Reference::Reference(const KernelDescription& description, const WorkloadContext& context,
                     const ReferenceFunction& function, bool has_verify)
    : description_(description),
      context_(context),
      function_(function),
      scope_(full_scope(context.problem.plan.space, context.constants, context.default_config)),
      is_default_(!function && !has_verify && description.default_is_reference()) {}

std::string Reference::name() const {
  return is_default_ ? "the default (" + to_text(context_.default_config) + ")" : "the reference";
}

RunOutputs Reference::results(BufferSet& buffers) {
  RunOutputs outputs = is_on_device() ? run_on_device(buffers, 0) : run_on_host(buffers);
  for (const auto& [name, buffer] : buffers.all()) {
    if (!buffer.spec().has_expect()) continue;
    outputs[name] = {expected_by_file_or_formula(buffer), std::string(buffer.poison_element())};
  }
  return outputs;
}

/// A command may fill the buffers differently in each worker, so their content counts.
std::string Reference::inputs_key(BufferSet& buffers) const {
  std::string key = to_text(context_.sizes) + "\n" + to_text(context_.default_config) + "\n" +
                    std::to_string(context_.seed);
  for (const auto& [name, buffer] : buffers.all()) {
    if (buffer.initial()) key += name + content_hash(*buffer.initial());
  }
  return content_hash(key);
}

RunOutputs Reference::shared_results(BufferSet& buffers) {
  // Derived sizes are small, and only the winner is tried at them.
  if (context_.references == nullptr || context_.sizes_are_derived) return results(buffers);
  const ReferenceResults shared = context_.references->get(inputs_key(buffers), [&] {
    ReferenceResults computed;
    for (auto& [name, output] : results(buffers)) {
      computed.outputs[name] = std::move(output.bytes);
      computed.poison[name] = std::move(output.poison);
    }
    computed.run_ms = run_ms_;
    return computed;
  });
  run_ms_ = shared.run_ms;
  RunOutputs outputs;
  for (const auto& [name, bytes] : shared.outputs) {
    outputs[name] = {std::string(bytes.view()), std::string(shared.poison.at(name).view())};
  }
  return outputs;
}

RunOutputs Reference::run_on_device(BufferSet& buffers, std::size_t poison_turn) {
  const std::vector<Step>& own = description_.reference;
  FreshRunner runner(own.empty() ? context_.problem.plan.launches : own, scope_, context_);
  const Measurement run = runner.run(buffers, poison_turn);
  if (is_on_device() && poison_turn == 0) run_ms_ = run.time_ms;
  buffers.check_memory();
  return read_outputs(runner, buffers);
}

RunOutputs Reference::run_on_host(BufferSet& buffers) {
  RunOutputs outputs;
  if (!function_ && description_.reference_command.empty()) return outputs;
  buffers.fit(scope_);
  buffers.restore(0);
  const Stopwatch stopwatch;
  HostArrays host(context_.sizes);
  std::optional<ExchangeFolder> folder;
  at_place("reference", [&] {
    if (!function_) {
      folder.emplace(description_.reference_command, initial_arrays(buffers.all()), context_);
      return;
    }
    for (auto& [name, buffer] : buffers.all()) {
      host.add(name, buffer.spec().type.scalar, buffer.read());
    }
    function_(host);
  });
  run_ms_ = stopwatch.elapsed_ms();
  for (const auto& [name, buffer] : buffers.all()) {
    const BufferSpec& spec = buffer.spec();
    if (!spec.output || spec.has_expect()) continue;
    outputs[name] = {
        folder ? std::string(folder->take(
                     buffer, leading_bytes(spec.compare, spec.type, buffer.bytes(), scope_)))
               : std::move(host.bytes(name, spec.type.scalar)),
        std::string(buffer.poison_element())};
  }
  return outputs;
}

std::string Reference::expected_by_file_or_formula(const KernelBuffer& buffer) const {
  const BufferSpec& spec = buffer.spec();
  if (spec.expect.kind == Fill::Kind::formula) {
    return at_place("buffers." + spec.name + ".expect", [&] {
      return formula_elements(spec.expect.formula, spec.type, buffer.bytes(), context_.sizes);
    });
  }
  if (context_.sizes != context_.problem.plan.sizes && !description_.is_at_sample) {
    throw SizesSkipped(spec.expect.file + " holds the result for the tuned sizes only");
  }
  const std::size_t leading = leading_bytes(spec.compare, spec.type, buffer.bytes(), scope_);
  return std::string(file_elements(spec.expect.file, spec, {buffer.bytes(), leading}, context_));
}

}  // namespace ocltune
