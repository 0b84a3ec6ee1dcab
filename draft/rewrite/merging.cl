// Each work-item does the work of OT_ROWS rows of OT_WIDTH original ones.
#define OT_ROWS (OT_MERGE_X * OT_MERGE_Y * OT_MERGE_Z)
#define OT_ITEMS (OT_ROWS * OT_WIDTH)
#define OT_PRAGMA(ot_text) _Pragma(#ot_text)
#define OT_UNROLL_BY(ot_count) OT_PRAGMA(unroll ot_count)
#define OT_EACH_ROW OT_PRAGMA(unroll) for (int ot_row = 0; ot_row < OT_ROWS; ++ot_row)
#define OT_EACH_LANE OT_PRAGMA(unroll) for (int ot_lane = 0; ot_lane < OT_WIDTH; ++ot_lane)
#define OT_EACH_STEP OT_PRAGMA(unroll) for (int ot_step = 0; ot_step < OT_WIDTH; ++ot_step)
#define OT_EACH_OF(ot_count) OT_PRAGMA(unroll) for (int ot_at = 0; ot_at < ot_count; ++ot_at)
#if OT_UNROLL_COUNT > 1
#define OT_UNROLL OT_UNROLL_BY(OT_UNROLL_COUNT)
#else
#define OT_UNROLL
#endif
#if OT_ITEMS > 1
#define OT_EACH_ITEM OT_UNROLL_BY(1) for (int ot_row = 0; ot_row < OT_ROWS; ++ot_row) OT_LANE_LOOP
#else
#define OT_EACH_ITEM const int ot_row = 0, ot_lane = 0;
#endif
#define OT_COPY(ot_to, ot_from)                                    \
  for (size_t ot_byte = 0; ot_byte < sizeof(ot_from); ++ot_byte) { \
    ((uchar*)(ot_to))[ot_byte] = ((uchar*)(ot_from))[ot_byte];     \
  }

// Where the first item of the row `ot_row` lies in its work-group, and in the whole range.
#define OT_PART_0 (ot_row % OT_MERGE_X)
#define OT_PART_1 (ot_row / OT_MERGE_X % OT_MERGE_Y)
#define OT_PART_2 (ot_row / OT_MERGE_X / OT_MERGE_Y)
#define OT_FACTOR_0 (OT_MERGE_X * OT_WIDTH)
#define OT_FACTOR_1 OT_MERGE_Y
#define OT_FACTOR_2 OT_MERGE_Z
#define OT_ID(ot_axis) (get_global_id(ot_axis) - get_global_offset(ot_axis))
#if OT_STRIDED
#define OT_LOCAL_0 ((OT_PART_0 * get_local_size(0) + get_local_id(0)) * OT_WIDTH)
#define OT_INDEX_0 (get_group_id(0) * get_local_size(0) * OT_FACTOR_0 + OT_LOCAL_0)
#else
#define OT_LOCAL_0 ((get_local_id(0) * OT_MERGE_X + OT_PART_0) * OT_WIDTH)
#define OT_INDEX_0 ((OT_ID(0) * OT_MERGE_X + OT_PART_0) * OT_WIDTH)
#endif
#define OT_LOCAL_1 (get_local_id(1) * OT_MERGE_Y + OT_PART_1)
#define OT_INDEX_1 (OT_ID(1) * OT_MERGE_Y + OT_PART_1)
#define OT_LOCAL_2 (get_local_id(2) * OT_MERGE_Z + OT_PART_2)
#define OT_INDEX_2 (OT_ID(2) * OT_MERGE_Z + OT_PART_2)

// A row's values are a vector, or a plain scalar in a row of one. A mask has all bits set in the
// lanes of the items that are active.
#if OT_WIDTH == 1
#define OT_TYPES(ot_scalar, ot_vector, ot_unaligned) typedef ot_scalar ot_vector, ot_unaligned
#define OT_AT(ot_vector, ot_index) (ot_vector)
#define OT_CONVERT(ot_type, ot_vector) ((ot_type)(ot_vector))
#define OT_MASK(ot_test) (-(int)(ot_test))
#define OT_ANY(ot_mask) ((ot_mask) != 0)
#define OT_LINEAR(ot_type, ot_first, ot_stride) ((ot_type)(ot_first))
#define OT_LANE_LOOP OT_EACH_LANE
#define OT_VECTOR_LOOP OT_EACH_LANE
#define OT_SIZED(ot_function, ot_suffix) ot_function##ot_suffix
#define OT_SPLIT(ot_type, ot_vectors, ot_count)
#define OT_JOIN(ot_type, ot_vectors, ot_count)
#define OT_KERNEL __kernel
#else
#define OT_TYPES(ot_scalar, ot_vector, ot_unaligned)                      \
  typedef ot_scalar ot_vector __attribute__((ext_vector_type(OT_WIDTH))); \
  typedef ot_vector ot_unaligned __attribute__((aligned(sizeof(ot_scalar))))
#define OT_AT(ot_vector, ot_index) (ot_vector)[ot_index]
#define OT_CONVERT(ot_type, ot_vector) __builtin_convertvector(ot_vector, ot_type)
#define OT_MASK(ot_test) OT_CONVERT(ot_int, ot_test)
#define OT_LINEAR(ot_type, ot_first, ot_stride) \
  ((ot_type)(ot_first) + OT_CONVERT(ot_type, OT_LANES * (ot_stride)))
#define OT_LANE_LOOP OT_UNROLL_BY(1) for (int ot_lane = 0; ot_lane < OT_WIDTH; ++ot_lane)
// The compiler makes vector code of such a loop where it can, as long as it uses OT_ELEMENT.
#pragma clang diagnostic ignored "-Wpass-failed"
#define OT_VECTORS_OF(ot_count) OT_PRAGMA(clang loop vectorize_width(ot_count) unroll(disable))
#define OT_VECTOR_LOOP OT_VECTORS_OF(OT_WIDTH) for (int ot_lane = 0; ot_lane < OT_WIDTH; ++ot_lane)
#define OT_PASTED(ot_first, ot_second, ot_third) ot_first##ot_second##ot_third
#define OT_PASTE(ot_first, ot_second, ot_third) OT_PASTED(ot_first, ot_second, ot_third)
#define OT_SIZED(ot_function, ot_suffix) OT_PASTE(ot_function, OT_WIDTH, ot_suffix)
// The vectors hold `ot_count` numbers of each lane in turn. OT_SPLIT makes each hold one number of
// all lanes, and OT_JOIN undoes that. The count is a power of two.
#define OT_SHUFFLE(ot_type, ot_vectors, ot_count, ot_round)                          \
  OT_PRAGMA(unroll) for (int ot_done = 1; ot_done < ot_count; ot_done *= 2) {        \
    ot_type ot_old[ot_count];                                                        \
    OT_EACH_OF(ot_count) ot_old[ot_at] = ot_vectors[ot_at];                          \
    OT_EACH_OF(ot_count / 2) { ot_round(ot_type, ot_vectors, ot_count / 2 + ot_at) } \
  }
#define OT_SPLIT_ONCE(ot_type, ot_new, ot_far)                                   \
  ot_new[ot_at] = (ot_type)(ot_old[2 * ot_at].even, ot_old[2 * ot_at + 1].even); \
  ot_new[ot_far] = (ot_type)(ot_old[2 * ot_at].odd, ot_old[2 * ot_at + 1].odd);
#define OT_JOIN_ONCE(ot_type, ot_new, ot_far)    \
  ot_new[2 * ot_at].even = ot_old[ot_at].lo;     \
  ot_new[2 * ot_at].odd = ot_old[ot_far].lo;     \
  ot_new[2 * ot_at + 1].even = ot_old[ot_at].hi; \
  ot_new[2 * ot_at + 1].odd = ot_old[ot_far].hi;
#define OT_SPLIT(ot_type, ot_vectors, ot_count) \
  OT_SHUFFLE(ot_type, ot_vectors, ot_count, OT_SPLIT_ONCE)
#define OT_JOIN(ot_type, ot_vectors, ot_count) \
  OT_SHUFFLE(ot_type, ot_vectors, ot_count, OT_JOIN_ONCE)
// The hint keeps Intel's compiler from making vectors of these vectors.
#define OT_KERNEL __kernel __attribute__((vec_type_hint(float8)))
#if OT_WIDTH == 4
#define OT_LANES ((ot_int)(0, 1, 2, 3))
#elif OT_WIDTH == 8
#define OT_LANES ((ot_int)(0, 1, 2, 3, 4, 5, 6, 7))
#else
#define OT_LANES ((ot_int)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15))
#endif
#if (defined(__x86_64__) || defined(__aarch64__)) && __clang_major__ >= 14
#define OT_ANY(ot_mask) (__builtin_reduce_or((ot_mask) != 0) != 0)
#else
#define OT_ANY(ot_mask) any(ot_mask)
#endif
#endif
#define OT_ELEMENT(ot_scalar, ot_vector) ((ot_scalar*)&(ot_vector))[ot_lane]
#define OT_ALL(ot_mask) (!OT_ANY(~(ot_mask)))
#define OT_COUNTS_UP(ot_type, ot_index) \
  OT_ALL(OT_MASK((ot_index) == OT_LINEAR(ot_type, OT_AT(ot_index, 0), 1)))
