#include "ocltune/problem/source/program_variables.hpp"

#include <doctest/doctest.h>

using namespace ocltune;

TEST_CASE("variables that outlive a launch are told from constants, types and functions") {
  for (const char* source :
       {"global int done;", "int done = 0;", "volatile __global float cache[4] = {0};",
        "global atomic_int next = ATOMIC_VAR_INIT(0);", "global const float* global last;",
        "struct State { int runs; } state;", "kernel void k() { static global int runs; }"}) {
    CHECK_MESSAGE(has_program_variables(source), source);
  }
  for (const char* source :
       {"constant float taps[2] = {1, 2};", "const sampler_t nearest = 0;", "typedef int Count;",
        "struct State { int runs; };", "struct State;", "enum Way { up = 1, down };",
        "static float half_of(global float* x);", "// global int done;",
        "struct __attribute__((packed)) State { int runs; };",
        "struct State { int runs; } __attribute__((packed));",
        "static int f() { static constant int one = 1; int own = one; return own; }"}) {
    CHECK_MESSAGE(!has_program_variables(source), source);
  }
}
