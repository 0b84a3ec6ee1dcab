// The plainest variant: a work-item an entry, with a private table of pair counts.
// Symbols are numbered from 0 in each column, so only a corner of the table is in use.

kernel void mi_entry(BLOCK_PARAMETERS, global const uint* restrict row_distinct,
                     global const uchar* restrict row_symbols,
                     global const uint* restrict column_distinct,
                     global const uchar* restrict column_symbols) {
  const uint column = get_global_id(0);
  const uint row = get_global_id(1);
  if (column >= columns || (on_diagonal && column < row)) {
    return;
  }
  const uint width = column_distinct[column];
  const uint cells = row_distinct[row] * width;
  COUNTER counts[SYMBOLS * SYMBOLS];
  for (uint cell = 0; cell < cells; ++cell) {
    counts[cell] = 0;
  }
  global const uchar* const x = row_symbols + (size_t)row * sequences;
  global const uchar* const y = column_symbols + (size_t)column * sequences;
  for (uint sequence = 0; sequence < sequences; ++sequence) {
    ++counts[x[sequence] * width + y[sequence]];
  }
  uint sum = 0;
  for (uint cell = 0; cell < cells; ++cell) {
    sum += terms[counts[cell]];
  }
  STORE_ENTRY(row, column, sum);
}
