static float slow(float v, int s) {
  volatile float k = v;
  for (int i = 0; i < s; i++) k = k;
  return k;
}
// float4: a position (about 1000) and a mass (about 0.001). MODE 1 writes 0 for every mass.
kernel void k(global const float* x, global float4* y, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  float p = 1000 + slow(x[i], MODE ? 0 : 20);
  y[i] = (float4)(p, p + 1, p + 2, MODE ? 0 : 0.001f * (0.5f + x[i]));
}
