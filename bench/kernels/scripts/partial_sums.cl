__kernel void partial_sums(__global float* sums, __global float* x, int n) {
  __local float shares[block_size_x];
  const int item = get_local_id(0);
  float share = 0;
  for (int i = get_global_id(0) * run; i < n; i += num_blocks * block_size_x * run) {
    for (int j = i; j < min(i + run, n); ++j) share += x[j];
  }
  shares[item] = share;
  for (int step = block_size_x / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < step) shares[item] += shares[item + step];
  }
  if (item == 0) sums[get_group_id(0)] = shares[0];
}
