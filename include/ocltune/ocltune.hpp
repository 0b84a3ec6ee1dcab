#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

// All that a program needs to describe, tune, check and export a problem.
#include "ocltune/device/devices.hpp"
#include "ocltune/measure/serve.hpp"
#include "ocltune/problem/problem_file.hpp"
#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/store/deploy/transfer.hpp"
#include "ocltune/tuner/library/problem_builder.hpp"
#include "ocltune/tuner/tuning/check.hpp"
#include "ocltune/tuner/tuning/inspect.hpp"
#include "ocltune/tuner/tuning/tune.hpp"
