#pragma once

#include <list>
#include <utility>

#include "ocltune/measure/workloads/reference.hpp"
#include "ocltune/runtime/checks/compared_output.hpp"

namespace ocltune {

/// The right content of one of a worker's buffers.
class ExpectedOutput : public ComparedOutput {
 public:
  /// `buffer` outlives it. `scope` is the reference's.
  ExpectedOutput(const KernelBuffer& buffer, RunOutput content, const Scope& scope)
      : ComparedOutput(
            buffer.spec(), buffer.bytes(),
            [&buffer] { return std::optional<std::string_view>(buffer.initial()); },
            std::move(content), scope),
        buffer_(buffer) {}

  const KernelBuffer& buffer() const { return buffer_; }

 private:
  const KernelBuffer& buffer_;
};

using ExpectedOutputs = std::list<ExpectedOutput>;

}  // namespace ocltune
