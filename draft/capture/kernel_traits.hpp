#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/draft/syntax/tree.hpp"
#include "ocltune/runtime/element_type.hpp"
#include "ocltune/runtime/launch_record.hpp"

namespace ocltune::capture {

struct ParameterTraits {
  /// Different from every other, and fit to be a name in an expression.
  std::string name;
  /// Of a number, or of what a pointer points to.
  std::optional<ElementType> element;
  /// It points to global or constant memory.
  bool is_pointer = false;
  bool is_read_only = false;
  bool is_struct = false;
};

/// What the source says about a kernel. Where it cannot be parsed, the least is assumed.
struct KernelTraits {
  std::vector<ParameterTraits> parameters;
  /// Why the work-group's shape must stay as it is. Empty if it may change.
  std::string group_use;
  bool has_atomics = false;
  /// Some of them may add up real numbers, whose sum then depends on the order.
  bool has_real_atomics = false;
  bool prints = false;
  /// The macros that the options define, or the source does unless they are defined, with their
  /// values as written.
  std::vector<std::pair<std::string, std::string>> macros;
};

/// Parses each program once, however many of its kernels are asked about.
class TraitReader {
 public:
  /// `source` has its includes inlined.
  KernelTraits traits_of(const LaunchRecord& record, const std::string& source,
                         const std::string& options);

 private:
  /// By the name that the records give the program, and by the device.
  std::map<std::pair<std::string, std::string>, syntax::Program> programs_;
};

}  // namespace ocltune::capture
