#include "ocltune/measure/workloads/fills.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ocltune/base/npy.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune {

Bytes make_fill(const BufferSpec& buffer, std::size_t bytes, const Scope& scope,
                const WorkloadContext& context) {
  return buffer.fill.kind == Fill::Kind::file
             ? file_elements(buffer.fill.file, buffer, {bytes}, context)
             : generated_fill(buffer, bytes, scope, context.sizes, context.seed);
}

Bytes fitted(const Bytes& elements, const BufferSpec& buffer,
             std::initializer_list<std::size_t> allowed_bytes) {
  if (std::ranges::count(allowed_bytes, elements.size()) > 0) return elements;
  const std::size_t width = size_of(buffer.type.scalar);
  if (buffer.type.lanes == 3 && elements.size() % (3 * width) == 0 &&
      std::ranges::count(allowed_bytes, elements.size() / 3 * 4) > 0) {
    std::string padded;
    for (std::size_t at = 0; at < elements.size(); at += 3 * width) {
      padded.append(elements.view(), at, 3 * width).append(width, '\0');
    }
    return padded;
  }
  throw Error(
      fmt::format("it holds {} elements of {}, but '{}' has {}",
                  static_cast<double>(elements.size()) / static_cast<double>(buffer.type.bytes()),
                  buffer.type.name(), buffer.name, *allowed_bytes.begin() / buffer.type.bytes()));
}

Bytes file_elements(const std::string& file, const BufferSpec& buffer,
                    std::initializer_list<std::size_t> allowed_bytes,
                    const WorkloadContext& context) {
  const Bytes& bytes = context.problem.files.at(file);
  try {
    return fitted(is_npy(bytes) ? npy_content(bytes, buffer.type.scalar) : bytes, buffer,
                  allowed_bytes);
  } catch (const Error& error) {
    const std::string message = file + ": " + error.what();
    if (context.sizes != context.problem.plan.sizes) throw SizesSkipped(message);
    throw Error(message);
  }
}

}  // namespace ocltune
