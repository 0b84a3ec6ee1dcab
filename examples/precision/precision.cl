// The logistic function, 1 / (1 + exp(-x)), of each element.
//
// REAL is the type of the buffers. Any device can load and store half, even one that cannot
// compute in it. NATIVE chooses the hardware's own functions, whose accuracy OpenCL leaves open.

#ifdef REAL_half
#define LOAD(i, data) vload_half8(i, data)
#define STORE(value, i, data) vstore_half8(value, i, data)
#else
#define LOAD(i, data) vload8(i, data)
#define STORE(value, i, data) vstore8(value, i, data)
#endif

// Each work-item takes eight elements.
kernel void logistic(global const REAL* x, global REAL* y, int groups_of_8) {
  const int i = get_global_id(0);
  if (i >= groups_of_8) return;
#if NATIVE
  STORE(native_recip(1 + native_exp(-LOAD(i, x))), i, y);
#else
  STORE(1 / (1 + exp(-LOAD(i, x))), i, y);
#endif
}
