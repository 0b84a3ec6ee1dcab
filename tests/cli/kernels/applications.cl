// Kernels for the tests of problem files. Faults are chosen by arguments, so that one build serves.
#ifndef GAIN
#define GAIN 1
#endif

enum { sound, wrong_value, left_unwritten, past_the_end };

kernel void add(global const int* from, global int* to, int amount, int fault) {
  const int i = get_global_id(0);
  if (i == 5 && fault == left_unwritten) return;
  to[i] = GAIN * (from[i] + amount) + (i == 5 && fault == wrong_value);
  if (i == 5 && fault == past_the_end) to[get_global_size(0)] = 1;
}

// `report` is 1 to tell the truth, 0 never to go on, and 2 always.
kernel void halve(global const int* from, global int* to, global int* passes, global int* more,
                  int report) {
  const int i = get_global_id(0);
  to[i] = from[i] / 2;
  passes[i] += from[i] > 0;
  if (report + (to[i] > 0) >= 2) *more = 1;
}

kernel void count_bits(global const int* from, global int* passes) {
  passes[get_global_id(0)] = 32 - clz(from[get_global_id(0)]);
}

kernel void rotate_by(global const int* from, global int* to, int shift) {
  to[(get_global_id(0) + shift) % get_global_size(0)] = from[get_global_id(0)];
}

// Element 1 is NaN, and element 2 stays unwritten, unless `fault` says otherwise.
kernel void holes(global float* out, int fault) {
  const int i = get_global_id(0);
  if ((i == 2 && fault != 1) || (i == 1 && fault == 2) || (i == 3 && fault == 3)) return;
  out[i] = (i == 1 && fault != 4) || (i == 3 && fault == 5) || fault == 6 ? NAN : i;
}

kernel void sum(global const float* in, global float* total, int n, int ways, int first) {
  float all = 0;
  for (int way = 0; way < ways; ++way) {
    float part = 0;
    for (int i = first + way; i < n; i += ways) part += in[i];
    all += part;
  }
  *total = all;
}

typedef struct {
  int whole;
  float real;
} Pair;

kernel void mix_types(global const half* halves, global const float3* points, global float3* out,
                      global half* sums, float4 scale, Pair pair, local float* room) {
  const int i = get_global_id(0);
  room[0] = vload_half(i, halves);
  out[i] = points[i] * scale.xyz + room[0];
  vstore_half(room[0] + scale.w + pair.whole + pair.real, i, sums);
}

kernel void mirror(read_only image2d_t in, write_only image2d_t out, int fault) {
  const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
  const int x = get_global_id(0), y = get_global_id(1);
  if (x == 2 && y == 1 && fault != sound) return;
  write_imagef(out, (int2)(get_image_width(out) - 1 - x, y),
               read_imagef(in, nearest, (int2)(x, y)));
}
