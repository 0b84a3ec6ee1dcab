// An 8-tap filter. MODE 1 never loads the taps into local memory.
kernel void k(global const float* x, global const float* taps, global float* y, int n,
              local float* t) {
  int i = get_global_id(0);
#if MODE == 0
  if (get_local_id(0) < 8) t[get_local_id(0)] = taps[get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  if (i >= n) return;
  float s = 0;
  for (int j = 0; j < 8; j++) s += t[j] * x[i + j];
  y[i] = s;
}
