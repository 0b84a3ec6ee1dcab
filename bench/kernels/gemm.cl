// A matrix product. A work-item computes ROWS rows of WIDTH neighbouring elements.
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#if WIDTH == 1
typedef float lanes;
#define LOAD(address) (*(address))
#define STORE(value, address) (*(address) = (value))
#else
typedef JOIN(float, WIDTH) lanes;
#define LOAD(address) JOIN(vload, WIDTH)(0, address)
#define STORE(value, address) JOIN(vstore, WIDTH)(value, 0, address)
#endif

kernel void gemm(global float* out, global const float* a, global const float* b, int n) {
  const int left = get_global_id(0) * WIDTH, top = get_global_id(1) * ROWS;
  if (left >= n || top >= n) return;
  lanes sums[ROWS] = {0};
#pragma unroll UNROLL
  for (int k = 0; k < n; k++) {
    const lanes factor = LOAD(b + k * n + left);
#pragma unroll
    for (int row = 0; row < ROWS; row++) sums[row] += a[(top + row) * n + k] * factor;
  }
  for (int row = 0; row < ROWS; row++) STORE(sums[row], out + (top + row) * n + left);
}
