// For GPUs: a work-group a tile of TILE x TILE entries, as a product of bit matrices.
//
// A feature is one symbol of one column, and its plane has a bit for each sequence. A pair count
// is the popcount of the AND of two planes. The group passes over its features in squares of
// SIDE x SIDE, staging DEPTH words of each plane in local memory at a time.

#define SIDE 32
#define DEPTH 16
#define COUNTS_PER_ITEM (SIDE * SIDE / WORK_GROUP)

// The odd row length keeps neighbouring work-items on different banks.
typedef uint Stage[SIDE][DEPTH + 1];

void stage(local Stage staged, global const uint* planes, uint words, uint feature, uint end,
           uint word) {
  for (uint slot = get_local_id(0); slot < SIDE * DEPTH; slot += WORK_GROUP) {
    const uint plane = feature + slot / DEPTH;
    const uint offset = word + slot % DEPTH;
    staged[slot / DEPTH][slot % DEPTH] =
        plane < end && offset < words ? planes[(size_t)plane * words + offset] : 0;
  }
}

kernel void mi_planes(BLOCK_PARAMETERS, global const uint* restrict row_first_feature,
                      global const uint* restrict row_of, global const uint* restrict row_planes,
                      global const uint* restrict column_first_feature,
                      global const uint* restrict column_of,
                      global const uint* restrict column_planes) {
  local Stage staged_rows;
  local Stage staged_columns;
  local uint sums[TILE * TILE];
  const uint item = get_local_id(0);
  const uint first_row = get_group_id(1) * TILE;
  const uint first_column = get_group_id(0) * TILE;
  const bool idle = on_diagonal && first_column < first_row;
  const uint words = (sequences + 31) / 32;
  const uint x_begin = row_first_feature[first_row];
  const uint x_end = idle ? x_begin : row_first_feature[min(first_row + TILE, rows)];
  const uint y_begin = column_first_feature[first_column];
  const uint y_end = column_first_feature[min(first_column + TILE, columns)];
  // A work-item counts one column feature against COUNTS_PER_ITEM row features.
  const uint my_y = item % SIDE;
  const uint my_x = item / SIDE * COUNTS_PER_ITEM;

  for (uint entry = item; entry < TILE * TILE; entry += WORK_GROUP) {
    sums[entry] = 0;
  }
  for (uint x = x_begin; x < x_end; x += SIDE) {
    for (uint y = y_begin; y < y_end; y += SIDE) {
      uint counts[COUNTS_PER_ITEM] = {0};
      for (uint word = 0; word < words; word += DEPTH) {
        barrier(CLK_LOCAL_MEM_FENCE);
        stage(staged_rows, row_planes, words, x, x_end, word);
        stage(staged_columns, column_planes, words, y, y_end, word);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint depth = 0; depth < min((uint)DEPTH, words - word); ++depth) {
          const uint column_bits = staged_columns[my_y][depth];
          for (uint next = 0; next < COUNTS_PER_ITEM; ++next) {
            counts[next] += popcount(staged_rows[my_x + next][depth] & column_bits);
          }
        }
      }
      // Features past the end were staged as zeros, so they stop here too.
      for (uint next = 0; next < COUNTS_PER_ITEM; ++next) {
        if (counts[next] > 1) {
          const uint row = row_of[x + my_x + next] - first_row;
          const uint column = column_of[y + my_y] - first_column;
          atomic_add(&sums[row * TILE + column], terms[counts[next]]);
        }
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint entry = item; entry < TILE * TILE; entry += WORK_GROUP) {
    const uint row = first_row + entry / TILE;
    const uint column = first_column + entry % TILE;
    if (!idle && row < rows && column < columns) {
      STORE_ENTRY(row, column, sums[entry]);
    }
  }
}
