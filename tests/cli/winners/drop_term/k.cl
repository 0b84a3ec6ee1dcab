// A sum. MODE 1 drops the last n % 256 terms.
kernel void k(global const float* x, global float* y, int n) {
#if MODE == 0
  double s = 0;
  for (int i = 0; i < n; i++) s += x[i];
  *y = s;
#else
  float16 s = 0;
  for (int i = 0; i < n / 256 * 16; i++) s += vload16(i, x);
  *y = dot(s.lo.lo + s.lo.hi + s.hi.lo + s.hi.hi, (float4)1);
#endif
}
