#include "ocltune/measure/workloads/retyped_buffers.hpp"

#include <fmt/format.h>

#include <utility>

#include "ocltune/runtime/stored_type.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {
namespace {

std::string converted(std::string_view bytes, Scalar from, Scalar to) {
  if (from == to) return std::string(bytes);
  const std::size_t count = bytes.size() / size_of(from);
  std::string result(count * size_of(to), '\0');
  for (std::size_t index = 0; index < count; ++index) {
    store_real(to, load_number(from, &bytes[index * size_of(from)]), &result[index * size_of(to)]);
  }
  return result;
}

KernelDescription retyped(KernelDescription description, const Scope& scope) {
  for (BufferSpec& spec : description.buffers) spec.type = stored_type(spec, scope);
  return description;
}

}  // namespace

std::vector<Scalar> stored_scalars(const KernelDescription& description, const Scope& scope) {
  std::vector<Scalar> scalars;
  scalars.reserve(description.buffers.size());
  for (const BufferSpec& spec : description.buffers) {
    scalars.push_back(stored_type(spec, scope).scalar);
  }
  return scalars;
}

void require_stated_types(const KernelDescription& description, const Scope& default_scope) {
  for (const BufferSpec& spec : description.buffers) {
    const ElementType stored = stored_type(spec, default_scope);
    if (stored.scalar == spec.type.scalar) continue;
    throw Error(fmt::format(
        "buffers.{}: the default configuration stores it as {}, but its 'type' is {}; state a "
        "'default' that agrees with the type",
        spec.name, stored.name(), spec.type.name()));
  }
}

RetypedBuffers::RetypedBuffers(KernelDescription description, BufferSet& stated, const Scope& scope,
                               const WorkloadContext& context)
    : stated_(stated),
      description_(retyped(std::move(description), scope)),
      buffers_(description_, scope, context, [&stated](const BufferSpec& spec) {
        return converted(stated.fill_of(spec.name), stated.at(spec.name).spec().type.scalar,
                         spec.type.scalar);
      }) {}

RunOutputs RetypedBuffers::read(const FreshRunner& runner) {
  RunOutputs outputs = read_outputs(runner, buffers_);
  for (auto& [name, output] : outputs) {
    const Scalar from = buffers_.at(name).spec().type.scalar;
    const Scalar to = stated_.at(name).spec().type.scalar;
    output = {converted(output.bytes, from, to), converted(output.poison, from, to)};
  }
  return outputs;
}

}  // namespace ocltune
