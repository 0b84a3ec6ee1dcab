// The sum of n floats in two stages: each work-group sums a share, then one group sums those.
#if VECTOR == 1
#define LOAD(index, data) (data)[index]
#define SUM_LANES(v) (v)
typedef float Vector;
#elif VECTOR == 4
#define LOAD vload4
#define SUM_LANES(v) dot(v, (float4)1)
typedef float4 Vector;
#else
#define LOAD vload16
#define SUM_LANES(v) dot(v.lo.lo + v.lo.hi + v.hi.lo + v.hi.hi, (float4)1)
typedef float16 Vector;
#endif

// The first work-item gets the group's total.
float group_sum(float own, local float* sums) {
  const int item = get_local_id(0);
  sums[item] = own;
  for (int apart = get_local_size(0) / 2; apart > 0; apart /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < apart) sums[item] += sums[item + apart];
  }
  return sums[item];
}

kernel void sum_shares(global const float* in, int n, global float* partial, local float* sums) {
  const int id = get_global_id(0), items = get_global_size(0), vectors = n / VECTOR;
  Vector sum = 0;
#ifdef WALK_strided
  // Neighbouring work-items read neighbouring elements, which suits a GPU.
  for (int i = id; i < vectors; i += items) sum += LOAD(i, in);
#else
  // Each work-item reads a run of its own, which suits a CPU's cache.
  const int run = (vectors + items - 1) / items, end = min(vectors, (id + 1) * run);
  for (int i = id * run; i < end; ++i) sum += LOAD(i, in);
#endif
  float own = SUM_LANES(sum);
  for (int i = vectors * VECTOR + id; i < n; i += items) own += in[i];
  const float total = group_sum(own, sums);
  if (get_local_id(0) == 0) partial[get_group_id(0)] = total;
}

kernel void sum_partials(global const float* partial, int count, global float* total,
                         local float* sums) {
  float own = 0;
  for (int i = get_local_id(0); i < count; i += get_local_size(0)) own += partial[i];
  own = group_sum(own, sums);
  if (get_local_id(0) == 0) *total = own;
}

// One work-item, with Kahan's compensation: a plain running sum of millions of floats drifts.
kernel void sum_reference(global const float* in, int n, global float* total) {
  float sum = 0, lost = 0;
  for (int i = 0; i < n; ++i) {
    const float term = in[i] - lost, next = sum + term;
    lost = (next - sum) - term;
    sum = next;
  }
  *total = sum;
}
