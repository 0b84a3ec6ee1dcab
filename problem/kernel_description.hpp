#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocltune/problem/output.hpp"
#include "ocltune/problem/samples.hpp"
#include "ocltune/runtime/plan.hpp"

namespace ocltune {

class JsonObject;

/// A buffer, and what an output must hold.
struct BufferSpec : PlanBuffer {
  /// A file or a formula, if any.
  Fill expect;

  bool has_expect() const { return expect.kind != Fill::Kind::none; }
};

/// The part of a problem file that only tuning needs.
struct KernelDescription {
  std::vector<BufferSpec> buffers;
  std::vector<Step> setup;
  std::vector<Step> reference;
  std::vector<std::string> reference_command;
  std::vector<std::string> verify_command;
  std::vector<Sample> samples;
  /// `buffers` has the files of one of them.
  bool is_at_sample = false;

  /// Some output has neither a reference nor an `expect`, and there is no `verify`.
  bool default_is_reference() const;
  /// False if there is no `verify`, and every output has "compare": 0.
  bool checks_outputs(const Scope& sizes) const;
};

/// "buffers", "setup", "reference", "verify" and "samples".
std::vector<std::string> kernel_description_keys();
/// A buffer that a loop among `launches` swaps or clears counts as scratch, unless it is an output.
KernelDescription read_kernel_description(const JsonObject& file,
                                          const std::vector<Step>& launches);
/// From the text of a JSON object with those keys.
KernelDescription parse_kernel_description(const std::string& text,
                                           const std::vector<Step>& launches);

}  // namespace ocltune
