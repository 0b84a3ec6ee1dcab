// Peak arithmetic, on the vector type REAL.
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// Twelve independent chains hide the latency of two pipelines, and fit sixteen registers.
#define EACH_CHAIN(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) DO(8) DO(9) DO(10) DO(11)
#define START(c) REAL x##c = numbers[2 + c] + offset;
#define STEP(c) x##c = x##c * factor + term;
#define ADD(c) +x##c
#define TWICE(statements) statements statements

// Every operand comes from memory and every lane is stored, so nothing can be folded or shared.
kernel void multiply_add(global const REAL* numbers, global REAL* sums, uint rounds) {
  const REAL factor = numbers[0], term = numbers[1], offset = (REAL)(get_global_id(0) % 8);
  EACH_CHAIN(START)
  for (uint round = 0; round < rounds; ++round) {
    TWICE(TWICE(TWICE(EACH_CHAIN(STEP))))
  }
  sums[get_global_id(0)] = EACH_CHAIN(ADD);
}
