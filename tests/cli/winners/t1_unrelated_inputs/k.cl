kernel void sum(global const float2* pairs, global const float* xs, global const float* ys,
                global float* out) {
  const int i = get_global_id(0);
#if SPLIT
  out[i] = xs[i] + ys[i];
#else
  out[i] = pairs[i].x + pairs[i].y;
#endif
}
