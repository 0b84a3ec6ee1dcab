static float slow(float v, int s) {
  volatile float k = v;
  for (int i = 0; i < s; i++) k = k;
  return k;
}
// Two-stage maximum. MODE 1 omits clearing the scratch before atomic_max.
kernel void clear(global int* t) {
  t[get_global_id(0)] = INT_MIN;
  slow(1, 200);
}
kernel void a(global const int* x, global int* t, int n) {
  int i = get_global_id(0);
  if (i < n) atomic_max(t + i / 64, x[i]);
}
kernel void k(global const int* t, global int* y) { y[get_global_id(0)] = t[get_global_id(0)]; }
