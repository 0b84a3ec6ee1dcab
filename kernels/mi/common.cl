// What every variant shares. A launch fills one block of the matrix: entry (row, column) pairs an
// alignment column of the row panel with one of the column panel.
//
// With terms[n] = round(n log2(n) 2^28 / N), for N sequences,
//     MI 2^28 = terms[N] - sum terms[counts of row] - sum terms[counts of column] + sum terms[pair
//     counts].
// Variants differ only in how they find the last sum. It is exact modulo 2^32, so its order does
// not matter, and every variant and device gives the same bits.

#define SYMBOLS 27

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)

#if COUNTER_BITS == 8
#define COUNTER uchar
#elif COUNTER_BITS == 16
#define COUNTER ushort
#else
#define COUNTER uint
#endif

// Every kernel starts with these. A block `on_diagonal` needs only its entries with column >= row.
// `pitch` pads the rows of `out`, and `column_sums`, so that whole vectors fit.
#define BLOCK_PARAMETERS                                                       \
  uint sequences, uint rows, uint columns, uint on_diagonal, uint pitch,       \
      global const uint *restrict terms, global const uint *restrict row_sums, \
      global const uint *restrict column_sums, global float *restrict out,     \
      volatile global uint *steps_taken

#define BITS_PER_UNIT 0x1p-28f

// Rounding in `terms` can leave independent columns a few units below zero.
float to_bits(uint fixed_point) {
  return convert_float(max(as_int(fixed_point), 0)) * BITS_PER_UNIT;
}

#define STORE_ENTRY(row, column, pair_sum) \
  out[(row)*pitch + (column)] =            \
      to_bits(terms[sequences] - row_sums[row] - column_sums[column] + (pair_sum))
