#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

// All that a program needs to describe, tune, check and export a problem.
#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/tuner/deploy/known_bests.hpp"
#include "ocltune/tuner/deploy/transfer.hpp"
#include "ocltune/tuner/device/devices.hpp"
#include "ocltune/tuner/library/problem_builder.hpp"
#include "ocltune/tuner/problem/problem_file.hpp"
#include "ocltune/tuner/tuning/check.hpp"
#include "ocltune/tuner/tuning/inspect.hpp"
#include "ocltune/tuner/tuning/tune.hpp"
#include "ocltune/tuner/worker/worker.hpp"
