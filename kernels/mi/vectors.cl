// What the CPU variants share: vectors of WIDTH words, table look-up and the order of the work.

#if WIDTH == 1
typedef uint Lanes;
#define store_bits(sum, address) *(address) = to_bits(sum)
#else
typedef JOIN(uint, WIDTH) Lanes;
// Oclgrind misreads max(vector, scalar).
#define store_bits(sum, address)                                                       \
  *(global JOIN(float, WIDTH)*)(address) =                                             \
      JOIN(convert_float, WIDTH)(max(JOIN(as_int, WIDTH)(sum), (JOIN(int, WIDTH))0)) * \
      BITS_PER_UNIT
#endif

// STORE_ENTRY for WIDTH columns at once; `column` is a multiple of WIDTH.
#define STORE_ENTRIES(row, column, pair_sums)                                                      \
  store_bits((terms[sequences] - row_sums[row]) - *(global const Lanes*)(column_sums + (column)) + \
                 (pair_sums),                                                                      \
             out + (row)*pitch + (column))

#define INLINE static inline __attribute__((always_inline))

// table[index] in each lane.
#define GATHER_4(table, i) (uint4)(table[(i).s0], table[(i).s1], table[(i).s2], table[(i).s3])
#define GATHER_8(table, i) (uint8)(GATHER_4(table, (i).lo), GATHER_4(table, (i).hi))
#define GATHER_16(table, i) (uint16)(GATHER_8(table, (i).lo), GATHER_8(table, (i).hi))
#define GATHER_1(table, i) table[i]
#define GATHER JOIN(GATHER_, WIDTH)

// A step is one row against one tile of columns. Steps differ widely in cost, and CPU runtimes deal
// work-groups out in large fixed shares, so each work-item takes CHUNK steps at a time from a
// shared counter instead. The costliest rows and tiles come last in a panel, and are taken first.
typedef struct {
  uint next;
  uint end;
  uint row;
  uint tile;
} Cursor;

INLINE bool advance(Cursor* at, uint rows, uint tiles, volatile global uint* steps_taken) {
  if (at->next == at->end) {
    at->next = atomic_add(steps_taken, CHUNK);
    at->end = at->next + CHUNK;
  }
  if (at->next >= rows * tiles) {
    return false;
  }
  const uint step = rows * tiles - 1 - at->next++;
#ifdef ORDER_by_row
  at->row = step / tiles;
  at->tile = step % tiles;
#else
  at->row = step % rows;
  at->tile = step / rows;
#endif
  return true;
}
