// One Euler step, y += dt * x. MODE 1 does nothing at all.
kernel void k(global const float* x, global float* y, int n) {
  int i = get_global_id(0);
  if (i < n && !MODE) y[i] += 5e-5f * x[i];
}
