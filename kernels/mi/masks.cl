// For few sequences: no counts at all. Each column has, for each sequence, a mask of the earlier
// sequences with the same symbol. Then c = popcount(row's mask & column's mask) earlier sequences
// have the same pair of symbols, and adding steps[c] = terms[c + 1] - terms[c] for every sequence
// telescopes to the sum of terms.

INLINE Lanes count_bits(Lanes word) {
#ifdef POPCOUNT_builtin
  return popcount(word);
#else
  word -= word >> 1 & 0x55555555;
  word = (word & 0x33333333) + (word >> 2 & 0x33333333);
  return ((word + (word >> 4)) & 0x0F0F0F0F) * 0x01010101 >> 24;
#endif
}

// No count exceeds `bound`.
INLINE Lanes look_up(global const uint* steps, Lanes count, uint bound) {
#ifdef LOOKUP_select
  if (bound < 4) {
    const Lanes low = (count & 1) != 0 ? (Lanes)steps[1] : (Lanes)steps[0];
    const Lanes high = (count & 1) != 0 ? (Lanes)steps[3] : (Lanes)steps[2];
    return (count & 2) != 0 ? high : low;
  }
#endif
  return GATHER(steps, count);
}

// `row_masks` is ordered by row, sequence and word; `column_masks` by sequence, word and column.
INLINE Lanes sum_steps(uint sequences, global const uint* steps, uint row, uint tile,
                       global const uint* earlier, global const uint* row_masks,
                       global const Lanes* column_masks, uint stride) {
  const uint words = (sequences + 31) / 32;
  Lanes sum = 0;
  for (uint sequence = 1; sequence < sequences; ++sequence) {
    const uint bound = earlier[row * sequences + sequence];
    if (bound == 0) {
      continue;
    }
    Lanes count = 0;
    for (uint word = 0; 32 * word < sequence; ++word) {
      count += count_bits(row_masks[(row * sequences + sequence) * words + word] &
                          column_masks[(sequence * words + word) * stride + tile]);
    }
    sum += look_up(steps, count, bound);
  }
  return sum;
}

kernel void mi_masks(BLOCK_PARAMETERS, global const uint* restrict steps,
                     global const uint* restrict earlier, global const uint* restrict row_masks,
                     global const Lanes* restrict column_masks) {
#if WIDTH == 1
  // For GPUs: a work-item an entry, and neighbours read neighbouring words.
  const Cursor at = {0, 0, get_global_id(1), get_global_id(0)};
  if (at.tile < columns) {
#else
  for (Cursor at = {0}; advance(&at, rows, (columns + WIDTH - 1) / WIDTH, steps_taken);) {
#endif
    if (!on_diagonal || (at.tile + 1) * WIDTH > at.row) {
      STORE_ENTRIES(at.row, at.tile * WIDTH,
                    sum_steps(sequences, steps, at.row, at.tile, earlier, row_masks, column_masks,
                              pitch / WIDTH));
    }
  }
}
