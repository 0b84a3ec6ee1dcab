#pragma once

#include <string>
#include <vector>

#include "ocltune/measure/worker/workload.hpp"

namespace ocltune {

struct DeclaredArgument {
  enum class Kind { value, pointer, local, image };
  std::string name;
  /// As the source names it, without the star.
  std::string type_name;
  Kind kind = Kind::value;
  bool read_only = false;
  /// Of a typedef or a struct; else 0.
  std::size_t type_bytes = 0;
};

struct KernelSignature {
  std::string name;
  std::vector<DeclaredArgument> arguments;
  /// From reqd_work_group_size; else zeros.
  std::vector<std::size_t> required_group;
};

/// The worker's side of it. A configuration holds macros, and the metric "kernels" the answer:
/// for each [name, required group, [[name, type, kind, read only, bytes], ...]].
WorkloadType signature_workload();
constexpr const char* signature_workload_name = "signature";

}  // namespace ocltune
