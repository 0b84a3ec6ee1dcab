// For CPUs and many sequences: counting by carry-save adders, a bit for each counter.
//
// A feature is one symbol of one column. For each sequence, a tile holds a vector with a bit a
// feature. Adding the vectors of the sequences that share a symbol of the row gives the pair counts
// of all features, at under five bitwise operations a sequence. The row's commonest symbol gets
// what the others leave.

#define FEATURES (32 * WIDTH)
#define SLICES (FEATURES / 16)
// As many sixteens as eight bit planes can count.
#define MAX_RUN 240

typedef JOIN(COUNTER, 16) Slice;
#define to_slice JOIN(convert_, JOIN(COUNTER, 16))

typedef union {
  Slice slices[SLICES];
  COUNTER features[FEATURES];
} Counts;

// Two bits of one weight. In this form two full adders take eight operations, not ten.
typedef struct {
  Lanes first;
  Lanes differ;
} Pair;

// Adds four bits to *plane, and returns the two carries.
INLINE Pair add_pairs(Lanes* plane, Pair a, Pair b) {
  const Lanes a_unsettled = (a.first ^ *plane) | a.differ;
  const Lanes halfway = *plane ^ a.differ;
  const Lanes b_flips = (b.first ^ halfway) & ~b.differ;
  *plane = halfway ^ b.differ;
  return (Pair){a_unsettled ^ halfway, a_unsettled ^ b_flips};
}

// A member is the offset of its vector in units of eight bytes, which addressing scales for free.
INLINE Pair load_2(global const ulong* bits, global const uint* members) {
  const Lanes first = *(global const Lanes*)(bits + members[0]);
  return (Pair){first, first ^ *(global const Lanes*)(bits + members[1])};
}

INLINE Pair add_4(Lanes planes[8], global const ulong* bits, global const uint* members) {
  return add_pairs(planes, load_2(bits, members), load_2(bits, members + 2));
}

INLINE Pair add_8(Lanes planes[8], global const ulong* bits, global const uint* members) {
  const Pair first = add_4(planes, bits, members);
  return add_pairs(planes + 1, first, add_4(planes, bits, members + 4));
}

INLINE void add_16(Lanes planes[8], global const ulong* bits, global const uint* members) {
  const Pair first = add_8(planes, bits, members);
  const Pair eights = add_pairs(planes + 2, first, add_8(planes, bits, members + 8));
  Lanes carry = (eights.differ & planes[3]) | (~eights.differ & eights.first);
  planes[3] ^= eights.differ;
#pragma unroll
  for (uint plane = 4; plane < 8; ++plane) {
    planes[plane] ^= carry;
    carry &= ~planes[plane];
  }
}

// One of the three rounds that transpose 8 x 8 bits: the same byte of each of the eight planes.
INLINE void swap_bits(Lanes planes[8], uint distance, uint mask) {
#pragma unroll
  for (uint low = 0; low < 8; ++low) {
    if ((low & distance) == 0) {
      const Lanes differing = ((planes[low] >> distance) ^ planes[low + distance]) & mask;
      planes[low + distance] ^= differing;
      planes[low] ^= differing << distance;
    }
  }
}

// Counts up to MAX_RUN members. Byte p of plane b ends up counting bit b of byte p, which is where
// the host put that feature.
INLINE void count_run(Counts* counts, bool first_run, global const ulong* bits,
                      global const uint* members, uint length) {
  union {
    Lanes planes[8];
    uchar16 slices[SLICES];
  } run;
  Lanes planes[8] = {0, 0, 0, 0, 0, 0, 0, 0};
  for (uint member = 0; member < length; member += 16) {
    add_16(planes, bits, members + member);
  }
  swap_bits(planes, 4, 0x0F0F0F0F);
  swap_bits(planes, 2, 0x33333333);
  swap_bits(planes, 1, 0x55555555);
#pragma unroll
  for (uint plane = 0; plane < 8; ++plane) {
    run.planes[plane] = planes[plane];
  }
#pragma unroll
  for (uint slice = 0; slice < SLICES; ++slice) {
    const Slice before = first_run ? (Slice)0 : counts->slices[slice];
    counts->slices[slice] = before + to_slice(run.slices[slice]);
  }
}

INLINE void count_group(Counts* counts, global const ulong* bits, global const uint* members,
                        uint size) {
  count_run(counts, true, bits, members, min(size, (uint)MAX_RUN));
  for (uint done = MAX_RUN; done < size; done += MAX_RUN) {
    count_run(counts, false, bits, members + done, min(size - done, (uint)MAX_RUN));
  }
}

// Gives counts[0] what the `groups` after it leave of the features' totals.
INLINE void count_commonest(Counts* counts, uint groups, global const uint16* totals) {
  for (uint slice = 0; slice < SLICES; slice += 8) {
    Slice left[8];
#pragma unroll
    for (uint next = 0; next < 8; ++next) {
      left[next] = to_slice(totals[slice + next]);
    }
    for (uint group = 1; group <= groups; ++group) {
#pragma unroll
      for (uint next = 0; next < 8; ++next) {
        left[next] -= counts[group].slices[slice + next];
      }
    }
#pragma unroll
    for (uint next = 0; next < 8; ++next) {
      counts[0].slices[slice + next] = left[next];
    }
  }
}

// Look-ups cost as much as counting, so two small counts a and b share one: `paired_terms` holds
// terms[a] + terms[b] at a + (MAX_RUN + 1) b. The rarest symbols become b, which keeps the part of
// that table in use small. Returns where the folded counts end.
INLINE uint fold_in_pairs(Counts* counts, uint begin, uint end) {
  for (; begin + 1 < end; ++begin, --end) {
#pragma unroll 8
    for (uint slice = 0; slice < SLICES; ++slice) {
      counts[begin].slices[slice] += counts[end - 1].slices[slice] * (COUNTER)(MAX_RUN + 1);
    }
  }
  return end;
}

// Scalar on purpose: two loads for each count, and no lanes to fill.
INLINE void look_up_8(uint sums[8], const Counts* counts, uint begin, uint end, size_t feature,
                      global const uint* table) {
#pragma unroll 1
  for (uint symbol = begin; symbol < end; ++symbol) {
#pragma unroll
    for (uint next = 0; next < 8; ++next) {
      sums[next] += table[counts[symbol].features[feature + next]];
    }
  }
}

// sum_before[f] becomes a running sum of the terms of the features before f, from `begin` to `end`.
INLINE void sum_terms(uint* sum_before, uint begin, uint end, Counts* counts, uint large_symbols,
                      uint symbols, global const uint* terms, global const uint* paired_terms) {
  const uint folded_symbols = fold_in_pairs(counts, large_symbols, symbols);
  uint total = 0;
  for (size_t feature = begin / 8 * 8; feature < end; feature += 8) {
    uint sums[8] = {0};
    look_up_8(sums, counts, 0, large_symbols, feature, terms);
    look_up_8(sums, counts, large_symbols, folded_symbols, feature, paired_terms);
#pragma unroll
    for (uint next = 0; next < 8; ++next) {
      sum_before[feature + next] = total;
      total += sums[next];
    }
  }
  sum_before[(end + 7) / 8 * 8] = total;
}

// Groups are padded to whole sixteens with the sequence after the last, which has no bits.
// `feature_end` counts from the start of the column's tile.
kernel void mi_carry_save(BLOCK_PARAMETERS, global const uint* restrict first_group,
                          global const uint* restrict first_member,
                          global const uint* restrict members,
                          global const uint* restrict paired_terms,
                          global const uint* restrict first_column,
                          global const uint* restrict feature_end,
                          global const uint16* restrict totals, global const ulong* restrict bits) {
  uint tiles = 0;
  while (first_column[tiles] < columns) {
    ++tiles;
  }
  for (Cursor at = {0}; advance(&at, rows, tiles, steps_taken);) {
    const uint begin = max(first_column[at.tile], on_diagonal ? at.row : 0);
    const uint end = first_column[at.tile + 1];
    if (begin >= end) {
      continue;
    }
    global const ulong* const tile_bits = bits + (size_t)at.tile * (sequences + 1) * WIDTH / 2;
    global const uint* const group_start = first_member + first_group[at.row];
    const uint groups = first_group[at.row + 1] - first_group[at.row];
    Counts counts[SYMBOLS + 1];
    uint large_symbols = 1;
    for (uint group = 0; group < groups; ++group) {
      const uint size = group_start[group + 1] - group_start[group];
      count_group(counts + group + 1, tile_bits, members + group_start[group], size);
      large_symbols += size > MAX_RUN;
    }
    count_commonest(counts, groups, totals + at.tile * SLICES);

    // The last group is left out: it gathers the symbols that occur once, whose terms are zero.
    uint sum_before[FEATURES + 1];
    uint feature = begin == first_column[at.tile] ? 0 : feature_end[begin - 1];
    sum_terms(sum_before, feature, feature_end[end - 1], counts, large_symbols, groups, terms,
              paired_terms);
    for (uint column = begin; column < end; ++column) {
      STORE_ENTRY(at.row, column, sum_before[feature_end[column]] - sum_before[feature]);
      feature = feature_end[column];
    }
  }
}
