// For CPUs and at most 255 sequences: pair counts in bytes, four columns to a word.
//
// For each symbol of a tile's columns, `flags` holds a byte a sequence and column, 1 where the
// symbol stands. Adding those of the sequences that share a symbol of the row gives a pair count
// for every column of the tile. The row's commonest symbol gets what the others leave.

#define TILE_COLUMNS (4 * WIDTH)

// A table look-up costs a load for each byte. But a function of a few bits is a weighted sum of
// their products, and those are counted for all bytes at once: product p is the AND of the bits
// set in p. Counts below 2^PRODUCT_BITS go that way. Products 0 and 1 weigh nothing.
#define PRODUCTS (1 << PRODUCT_BITS)

typedef struct {
  Lanes looked_up[4];
  Lanes products[PRODUCTS];
} Tally;

// The Moebius transform of the first terms.
INLINE void find_weights(uint weights[PRODUCTS], global const uint* terms, uint sequences) {
  for (uint product = 0; product < PRODUCTS; ++product) {
    weights[product] = terms[min(product, sequences)];
  }
  for (uint bit = 1; bit < PRODUCTS; bit *= 2) {
    for (uint product = bit; product < PRODUCTS; product = (product + 1) | bit) {
      weights[product] -= weights[product - bit];
    }
  }
}

INLINE void add_products(Tally* tally, Lanes counts, uint bits) {
#pragma unroll
  for (uint product = 2; product < PRODUCTS; ++product) {
    if (product >> bits == 0) {
      Lanes all_set = 0x01010101;
#pragma unroll
      for (int bit = PRODUCT_BITS - 1; bit >= 0; --bit) {
        all_set &= (product >> bit & 1) ? counts >> bit : all_set;
      }
      tally->products[product] += all_set;
    }
  }
}

// No count exceeds `bound`.
INLINE void add_terms(Tally* tally, Lanes counts, uint bound, global const uint* terms) {
  if (bound < 4) {
    add_products(tally, counts, 2);
  } else if (bound < 8) {
    add_products(tally, counts, 3);
  } else if (bound < PRODUCTS) {
    add_products(tally, counts, PRODUCT_BITS);
  } else {
#pragma unroll
    for (uint byte = 0; byte < 4; ++byte) {
      const Lanes count = counts >> 8 * byte & 0xFF;
      tally->looked_up[byte] += GATHER(terms, count);
    }
  }
}

// The higher bytes of a word are multiplied along with the wanted one, and taken out at the end.
INLINE void weigh(Lanes sums[4], const Tally* tally, const uint weights[PRODUCTS]) {
  Lanes higher = 0;
#pragma unroll
  for (int byte = 3; byte >= 0; --byte) {
    Lanes weighted = 0;
#pragma unroll
    for (uint product = 2; product < PRODUCTS; ++product) {
      weighted += (tally->products[product] >> 8 * byte) * weights[product];
    }
    sums[byte] = tally->looked_up[byte] + weighted - (higher << 8);
    higher = weighted;
  }
}

kernel void mi_bytes(BLOCK_PARAMETERS, global const uint* restrict first_group,
                     global const uint* restrict first_member, global const uint* restrict members,
                     global const uint* restrict commonest_count,
                     global const uint* restrict first_symbol,
                     global const uint* restrict largest_count, global const Lanes* restrict totals,
                     global const Lanes* restrict flags) {
  const uint tiles = (columns + TILE_COLUMNS - 1) / TILE_COLUMNS;
  uint weights[PRODUCTS];
  find_weights(weights, terms, sequences);
  for (Cursor at = {0}; advance(&at, rows, tiles, steps_taken);) {
    const uint column = at.tile * TILE_COLUMNS;
    if (on_diagonal && column + TILE_COLUMNS <= at.row) {
      continue;
    }
    Tally tally = {{0}, {0}};
    for (uint symbol = first_symbol[at.tile]; symbol < first_symbol[at.tile + 1]; ++symbol) {
      global const Lanes* const flag = flags + symbol * sequences;
      const uint bound = largest_count[symbol];
      Lanes left = totals[symbol];
      uint member = first_member[first_group[at.row]];
      // A row's last group gathers its symbols that occur once, whose terms are zero.
      for (uint group = first_group[at.row] + 1; group < first_group[at.row + 1]; ++group) {
        const uint end = first_member[group];
        const uint size = end - member;
        Lanes counts = flag[members[member]] + flag[members[member + 1]];
#pragma unroll 1
        for (member += 2; member < end; ++member) {
          counts += flag[members[member]];
        }
        left -= counts;
        add_terms(&tally, counts, min(size, bound), terms);
      }
#pragma unroll 1
      for (; member < first_member[first_group[at.row + 1]]; ++member) {
        left -= flag[members[member]];
      }
      add_terms(&tally, left, min(commonest_count[at.row], bound), terms);
    }
    Lanes sums[4];
    weigh(sums, &tally, weights);
#pragma unroll
    for (uint byte = 0; byte < 4; ++byte) {
      STORE_ENTRIES(at.row, column + byte * WIDTH, sums[byte]);
    }
  }
}
