// For GPUs: a work-group counts ENTRIES neighbouring entries of a row in local memory.
// Local atomics work on words, so narrow counters share one; none can overflow into the next.

#define PER_WORD (32 / COUNTER_BITS)
#define WORDS ((SYMBOLS * SYMBOLS + PER_WORD - 1) / PER_WORD)

kernel void mi_histogram(BLOCK_PARAMETERS, global const uint* restrict row_distinct,
                         global const uchar* restrict row_symbols,
                         global const uint* restrict column_distinct,
                         global const uchar* restrict column_symbols) {
  local uint counts[ENTRIES][WORDS];
  local uint sums[ENTRIES];
  local uint counted[ENTRIES];
  const uint item = get_local_id(0);
  const uint items = get_local_size(0);
  const uint row = get_group_id(1);
  const uint first_column = get_group_id(0) * ENTRIES;
  // Idle groups get no entries rather than return, so that every barrier is reached.
  const bool idle = on_diagonal && first_column + ENTRIES <= row;
  const uint entries = idle ? 0 : min((uint)ENTRIES, columns - first_column);
  const uint height = row_distinct[row];

  for (uint entry = 0; entry < entries; ++entry) {
    const uint cells = height * column_distinct[first_column + entry];
    for (uint word = item; word * PER_WORD < cells; word += items) {
      counts[entry][word] = 0;
    }
  }
  if (item < ENTRIES) {
    sums[item] = 0;
    counted[item] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint sequence = item; sequence < (idle ? 0 : sequences); sequence += items) {
    const uint x = row_symbols[(size_t)row * sequences + sequence];
    for (uint entry = 0; entry < entries; ++entry) {
      const uint y = column_symbols[(size_t)(first_column + entry) * sequences + sequence];
      const uint cell = y * height + x;
      // Cell 0, the two commonest symbols, is where the atomics would queue up. It gets what
      // the others leave.
      if (cell != 0) {
        atomic_add(&counts[entry][cell / PER_WORD], 1U << cell % PER_WORD * COUNTER_BITS);
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint entry = 0; entry < entries; ++entry) {
    const uint cells = height * column_distinct[first_column + entry];
    uint sum = 0;
    uint total = 0;
    for (uint cell = item; cell < cells; cell += items) {
      const COUNTER count = counts[entry][cell / PER_WORD] >> cell % PER_WORD * COUNTER_BITS;
      sum += terms[count];
      total += count;
    }
    if (total != 0) {
      atomic_add(&sums[entry], sum);
      atomic_add(&counted[entry], total);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (item < entries) {
    STORE_ENTRY(row, first_column + item, sums[item] + terms[sequences - counted[item]]);
  }
}
