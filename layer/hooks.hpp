#pragma once

#include "ocltune/layer/mode.hpp"

// Each follow function puts the layer's functions in `table`, in place of the driver's.
namespace ocltune::layer {

/// Follows what each program is built from.
void follow_programs(cl_icd_dispatch& table, Mode& mode);
/// What the mode gave for this kernel function of the program. It is asked once.
std::shared_ptr<LaunchHandler> handler_of(cl_program program, const std::string& kernel);

/// Follows kernels and their arguments, and hands each launch to its handler.
void follow_kernels(cl_icd_dispatch& table);

/// Makes every queue time its commands, and tells `mode` when the program has waited for some.
void follow_queues(cl_icd_dispatch& table, Mode& mode);

}  // namespace ocltune::layer
