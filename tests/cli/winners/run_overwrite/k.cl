static float slow(float v, int s) {
  volatile float k = v;
  for (int i = 0; i < s; i++) k = k;
  return k;
}
// MODE 1 is faster, and 5 % off.
kernel void k(global const float* x, global float* y, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] = (2 * slow(x[i], MODE ? 0 : 20) + 1) * (MODE ? 1.05f : 1);
}
kernel void ref(global const float* x, global float* y, int n) {
  int i = get_global_id(0);
  y[i] = 2 * x[i] + 1;
}
