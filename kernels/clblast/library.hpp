#pragma once

#include <CL/cl.h>

#include "ocltune/kernels/clblast/routine.hpp"

namespace ocltune::blas {

struct Buffers {
  cl_mem a = nullptr;
  cl_mem b = nullptr;
  cl_mem c = nullptr;
};

/// The parameters of a routine's kernels, and of those that copy for it, that are in force: the
/// shipped ones, until an override. `precision` is 32 or 64.
Config current_parameters(const Routine& routine, cl_device_id device, int precision);
/// For the whole process. Parameters that `config` leaves out keep their values.
void override_parameters(const Routine& routine, cl_device_id device, int precision,
                         const Config& config);

/// Builds the function's program, if it is new, and launches nothing. Throws Failure.
void compile(Function function, int precision, cl_command_queue queue);
/// Throws Failure.
void enqueue(const Call& call, int precision, const Buffers& buffers, cl_command_queue queue);
void release_programs();

}  // namespace ocltune::blas
