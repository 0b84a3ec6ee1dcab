// Bandwidth and latency, on vectors of LANES words. The host checks what each kernel leaves.
#define JOINED(a, b) a##b
#define WITH_LANES(name, lanes) JOINED(name, lanes)
typedef WITH_LANES(uint, LANES) Words;

constant uint lane_numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

uint lane_sum(Words words) {
#if LANES == 16
  const uint4 four = words.lo.lo + words.lo.hi + words.hi.lo + words.hi.hi;
#else
  const uint4 four = words;
#endif
  return four.x + four.y + four.z + four.w;
}

// A work-item visits `count` vectors: in turns with its group (coalesced), or a run of its own.
#define FOR_EACH_VECTOR(at)                                                                    \
  const uint step = coalesced ? get_local_size(0) : 1;                                         \
  uint at =                                                                                    \
      get_group_id(0) * get_local_size(0) * count + get_local_id(0) * (coalesced ? 1 : count); \
  for (uint visited = 0; visited < count; ++visited, at += step)

// Word i becomes i * SCATTER + salt, which memory compression cannot shrink.
kernel void global_write(global Words* data, uint count, uint coalesced, uint salt) {
  const Words lanes = WITH_LANES(vload, LANES)(0, lane_numbers) * SCATTER + salt;
  FOR_EACH_VECTOR(at) data[at] = lanes + at * LANES * SCATTER;
}

kernel void global_read(global const Words* data, uint count, uint coalesced, global uint* sums) {
  Words sum = 0;
  FOR_EACH_VECTOR(at) sum += data[at];
  sums[get_global_id(0)] = lane_sum(sum);
}

kernel void global_update(global Words* data, uint count, uint coalesced) {
  FOR_EACH_VECTOR(at) data[at] += 1;
}

// Eight slots a work-item, side by side with its neighbours' so that no banks conflict.
// `volatile` keeps them out of registers.
#define EACH_SLOT(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7)
#define SLOT(s) tile[s * get_local_size(0) + get_local_id(0)]
#define STORE(s) SLOT(s) = value;
#define ADD(s) +SLOT(s)

kernel void local_read(global uint* sums, uint rounds, volatile local Words* tile) {
  const Words value = (uint)get_global_id(0) + 1;
  EACH_SLOT(STORE)
  Words sum = 0;
  for (uint round = 0; round < rounds; ++round) sum += EACH_SLOT(ADD);
  sums[get_global_id(0)] = lane_sum(sum);
}

kernel void local_write(global uint* sums, uint rounds, volatile local Words* tile) {
  Words value = 0;
  for (uint round = 0; round < rounds; ++round) {
    value += (uint)get_global_id(0) + 1;
    EACH_SLOT(STORE)
  }
  sums[get_global_id(0)] = lane_sum(EACH_SLOT(ADD));
}

// One cycle through `links` places (a power of two), in an order that no prefetcher follows.
uint next_link(uint link, uint links) { return (link * SCATTER + 1) & (links - 1); }

kernel void lay_chain(global uint* data, uint spacing) {
  const uint link = get_global_id(0);
  data[link * spacing] = next_link(link, get_global_size(0)) * spacing;
}

// Each read needs the one before it, so their times add up.
kernel void global_chase(global uint* end, uint steps, uint at, global const uint* data) {
  for (uint step = 0; step < steps; ++step) at = data[at];
  *end = at;
}

kernel void local_chase(global uint* end, uint steps, uint at, local uint* tile, uint links) {
  for (uint link = 0; link < links; ++link) tile[link] = next_link(link, links);
  for (uint step = 0; step < steps; ++step) at = tile[at];
  *end = at;
}

kernel void count_launch(global uint* launches) { ++*launches; }
