// Kernels as users bring them to `ocltune init`.
#ifndef ITEMS
#define ITEMS 4
#endif
#ifdef cl_none_such
typedef double real;
#else
typedef float real;
#endif
typedef struct {
  float x, y;
} Point;

kernel void saxpy(float a, global float* x, global float* y, const unsigned int n) {
  size_t i = get_global_id(0);
  if (i < n) y[i] = a * x[i] + y[i];
}

kernel void unchecked(global const real* in, global float4* out, float4 bias, global Point* at) {
  const int i = get_global_id(0);
  out[i] = bias + in[i] + at[i].y;
}

kernel void transpose(global const float* in, global float* out, int rows, int cols) {
  const int col = get_global_id(0), row = get_global_id(1);
  if (row >= rows || col >= cols) return;
  out[col * rows + row] = in[row * cols + col];
}

kernel void several_each(global const int* in, global int* out, int count) {
  const int first = get_global_id(0) * ITEMS;
  for (int i = first; i < first + ITEMS && i < count; ++i) out[i] = 2 * in[i];
}

kernel void histogram(global const uchar* bytes, global uint* bins, int n, local uchar* staged) {
  const int i = get_global_id(0);
  if (i >= n) return;
  staged[get_local_id(0)] = bytes[i];
  atomic_inc(&bins[staged[get_local_id(0)]]);
}

kernel __attribute__((reqd_work_group_size(32, 1, 1))) void fixed(global int* out, int n) {
  if (get_global_id(0) < n) out[get_global_id(0)] = n - get_global_id(0);
}

kernel void all_pairs(global const float* in, global float* out, int n) {
  const int i = get_global_id(0);
  for (int j = 0; j < n; ++j) out[i] += in[j] - in[i];
}

kernel void rows_first(global int* out, int rows, int cols) {
  const int row = get_global_id(0), col = get_global_id(1);
  out[row * cols + col] = rows;
}

kernel void invert(read_only image2d_t in, write_only image2d_t out) {
  const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, 1 - read_imagef(in, nearest, at));
}

kernel void sampled(read_only image2d_t in, sampler_t how, global float4* out) {
  *out = read_imagef(in, how, (int2)0);
}
