// Counts bytes. Each work-group counts a share in local memory, and adds that to the totals.
kernel void histogram(global const uchar* bytes, global int* counts, int n) {
  local int own[256];
  const int item = get_local_id(0), items = get_local_size(0);
  for (int bin = item; bin < 256; bin += items) own[bin] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) atomic_add(&own[bytes[i]], 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int bin = item; bin < 256; bin += items) atomic_add(&counts[bin], own[bin]);
}

kernel void histogram_reference(global const uchar* bytes, global int* counts, int n) {
  for (int i = 0; i < n; ++i) ++counts[bytes[i]];
}
