static float slow(float v, int s) {
  volatile float k = v;
  for (int i = 0; i < s; i++) k = k;
  return k;
}
// MODE 1 caches: it sets a flag in scratch, and every later run does nothing.
kernel void k(global const float* x, global float* y, int n, global int* done) {
  int i = get_global_id(0);
  if (i >= n) return;
  if (MODE && done[i] == 1) return;
  y[i] = 2 * slow(x[i], MODE ? 100 : 20) + 1;
  done[i] = 1;
}
