#pragma once

#include "ocltune/measure/worker/workload.hpp"

namespace ocltune {

constexpr const char* generated_workload_name = "generated";

/// One kernel whose source and launch the coordinator makes for each configuration, as a script for
/// Kernel Tuner does. The kernel may write to any of its arrays.
///
/// The problem's function "generate" gives `source`, `kernel`, `global` and `local`, and may give
/// `local_bytes` for a __local parameter that the arguments leave out.
///
/// The problem's description is JSON. Its `arguments` each have a `name` in the problem's files, a
/// `type` unless they are structs, `local_bytes` if they are local memory, `is_array` and
/// `is_checked`. Its `check` says what the checked arrays are held to:
///   "answer"  the file "NAME answer", within the `absolute` and `relative` bounds added together;
///   "verify"  the problem's function of that name, which gives `is_right`;
///   "default" what the default configuration leaves in them.
WorkloadType generated_workload();

}  // namespace ocltune
