#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ocltune/problem/output.hpp"
#include "ocltune/runtime/plan.hpp"

namespace ocltune {

class JsonObject;

struct Fill {
  enum class Kind { none, random, range, constant, file, command, formula };
  Kind kind = Kind::none;
  /// The constant, or the range's ends.
  std::vector<Expression> values;
  std::string file;
  std::vector<std::string> command;
  /// Over the sizes and the index `i`.
  Expression formula;
};

struct BufferSpec {
  std::string name;
  ElementType type;
  Expression count;
  /// An image's width and height; empty for a plain buffer.
  std::vector<Expression> image;
  /// The kernel reads an integer image's channels as real numbers.
  bool normalized = false;
  Fill fill;
  bool output = false;
  bool scratch = false;
  /// A file or a formula, if any.
  Fill expect;
  std::optional<Tolerance> tolerance;
  std::optional<Expression> compare;

  bool is_writable() const { return output || scratch; }
  bool has_expect() const { return expect.kind != Fill::Kind::none; }
};

/// The part of a problem file that only tuning needs.
struct KernelDescription {
  std::vector<BufferSpec> buffers;
  std::vector<Step> setup;
  std::vector<Step> reference;
  std::vector<std::string> reference_command;

  /// Some output has neither a reference nor an `expect`.
  bool default_is_reference() const;
};

/// "buffers", "setup" and "reference".
std::vector<std::string> kernel_description_keys();
/// A buffer that a loop among `launches` swaps or clears counts as scratch, unless it is an output.
KernelDescription read_kernel_description(const JsonObject& file,
                                          const std::vector<Step>& launches);
/// From the text of a JSON object with those keys.
KernelDescription parse_kernel_description(const std::string& text,
                                           const std::vector<Step>& launches);

/// An argument list, as `command` holds it.
std::vector<std::string> read_command(const JsonObject& object);

}  // namespace ocltune
