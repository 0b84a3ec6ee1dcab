#include "ocltune/kernels/clblast/routine.hpp"

// These kernels bring GEMM's operands into whole tiles. Other routines use them too, so the values
// stay among those that CLBlast's own tuners try. Its fourth, Copy, is of no use to GEMM.

namespace ocltune::blas {
namespace {

Kernel pad_kernel() {
  return {"Pad",
          "pad",
          {{"PAD_DIMX", "[8, 16, 32]"},
           {"PAD_DIMY", "[8, 16, 32]"},
           {"PAD_WPTX", "[1, 2, 4]"},
           {"PAD_WPTY", "[1, 2, 4]"}},
          {"PAD_DIMX * PAD_DIMY <= min(device.max_work_group_size, 256)"},
          {"ceil_div(m, PAD_DIMX * PAD_WPTX) * PAD_DIMX",
           "ceil_div(n, PAD_DIMY * PAD_WPTY) * PAD_DIMY"},
          {"PAD_DIMX", "PAD_DIMY"}};
}

// Larger tiles than these would be slow on small matrices, or would not divide them. A CPU driver
// takes seconds to compile many elements for each work-item.

Kernel transpose_kernel() {
  return {
      "Transpose",
      "transpose",
      {{"TRA_DIM", "[4, 8, 16]"},
       {"TRA_WPT", "[1, 2, 4] if device.type == 'cpu' else [1, 2, 4, 8]"},
       {"TRA_PAD", "[0] if device.type == 'cpu' else [0, 1]"},
       {"TRA_SHUFFLE", "[0, 1]"}},
      {"TRA_DIM * TRA_WPT <= 64", "TRA_DIM ** 2 <= device.max_work_group_size",
       "TRA_DIM * (TRA_DIM + TRA_PAD) * TRA_WPT ** 2 * precision // 8 <= device.local_mem_size"},
      {"m // TRA_WPT", "n // TRA_WPT"},
      {"TRA_DIM", "TRA_DIM"}};
}

Kernel padded_transpose_kernel() {
  return {
      "Padtranspose",
      "padtranspose",
      {{"PADTRA_TILE", "[8, 16]"},
       {"PADTRA_WPT", "[1, 2, 4] if device.type == 'cpu' else [1, 2, 4, 8]"},
       {"PADTRA_PAD", "[0] if device.type == 'cpu' else [0, 1]"}},
      {"PADTRA_TILE * PADTRA_WPT <= 64", "PADTRA_TILE ** 2 <= device.max_work_group_size",
       "(PADTRA_TILE * PADTRA_WPT + PADTRA_PAD) ** 2 * precision // 8 <= device.local_mem_size"},
      {"ceil_div(m, PADTRA_TILE * PADTRA_WPT) * PADTRA_TILE",
       "ceil_div(n, PADTRA_TILE * PADTRA_WPT) * PADTRA_TILE"},
      {"PADTRA_TILE", "PADTRA_TILE"}};
}

Scope shape(int m, int n, int transposed) {
  return {{"m", m}, {"n", n}, {"transposed", transposed}};
}

Call timed_call(const Scope& sizes) {
  const bool transposed = sizes.at("transposed").truth();
  const std::size_t n = size_in(sizes, "n");
  // The gap keeps CLBlast from taking Copy in place of Pad.
  return {.function = Function::copy,
          .m = size_in(sizes, "m"),
          .n = n,
          .k = n,
          .a_transposed = transposed,
          .gap = transposed ? 0U : 1U};
}

}  // namespace

const Routine& copy_routine() {
  static const Routine routine{
      .name = "clblast-copy",
      .sizes = shape(1024, 1024, 1),
      .variants =
          "['pad'] if not transposed else ['padtranspose'] if m != n or m % 64 else ['transpose']",
      .kernels = {pad_kernel(), transpose_kernel(), padded_transpose_kernel()},
      .flops = "m * n",
      .elements_moved = "2 * m * n",
      .period = 64,
      .timed_call = timed_call,
      .check_sizes = {shape(139, 71, 0), shape(128, 128, 0)},
      .shapes = {{shape(1021, 1027, 0)}, {shape(1021, 1027, 1)}, {shape(1024, 1024, 1)}},
      .large_shapes = {{shape(3001, 3011, 0)}, {shape(3001, 3011, 1)}, {shape(4096, 4096, 1)}},
  };
  return routine;
}

}  // namespace ocltune::blas
