#include "ocltune/kernels/clblast/routine.hpp"

namespace ocltune::blas {
namespace {

Kernel general_kernel() {
  return {"Xgemv",
          "general",
          // It walks x in unrolled steps of 32.
          {{"WGS1", "[32, 64, 128, 256]"}, {"WPT1", "[1, 2, 4, 8]"}},
          {"WGS1 <= device.max_work_group_size"},
          {"ceil_div(n if transposed else m, WGS1 * WPT1) * WGS1"},
          {"WGS1"}};
}

Kernel fast_kernel() {
  return {"XgemvFast",
          "fast",
          // For a transposed row-major matrix, CLBlast tests the wrong side against WGS2 * WPT2. A
          // WPT2 above 1 then fails to launch, or writes past the end of y. VW2 must divide it.
          {{"WGS2", "[32, 4, 8, 16, 64, 128, 256, 512]"}, {"WPT2", "[1]"}, {"VW2", "[1]"}},
          // On other shapes CLBlast takes the general kernel.
          {"m % WGS2 == 0 and n % WGS2 == 0", "WGS2 <= device.max_work_group_size"},
          {"m"},
          {"WGS2"}};
}

Kernel rotated_kernel() {
  return {"XgemvFastRot",
          "rotated",
          {{"WGS3", "[32, 4, 8, 16, 64, 128]"},
           {"WPT3", "[1, 2, 4, 8, 16, 32]"},
           {"VW3", "[1, 2, 4, 8, 16]"}},
          {"WPT3 % VW3 == 0", "WGS3 % WPT3 == 0", "WGS3 <= device.max_work_group_size",
           "WPT3 * (WGS3 + 1) * precision // 8 <= device.local_mem_size", "WGS3 * WPT3 <= 1024",
           "m % (WGS3 * WPT3) == 0 and n % WGS3 == 0"},
          {"n"},
          {"WGS3"}};
}

Scope shape(int m, int n, int transposed) {
  return {{"m", m}, {"n", n}, {"transposed", transposed}};
}

std::vector<Shape> usual_shapes() {
  std::vector<Shape> shapes = {{shape(2048, 2048, 0), 4}, {shape(2048, 2048, 1), 2}};
  for (const int transposed : {0, 1}) {
    for (const int side : {32, 100, 256, 960, 1024, 1501})
      shapes.push_back({shape(side, side, transposed)});
    shapes.push_back({shape(8192, 64, transposed)});
    shapes.push_back({shape(64, 8192, transposed)});
  }
  return shapes;
}

/// As in BLAS, A is m by n before it is transposed.
Call timed_call(const Scope& sizes) {
  const bool transposed = sizes.at("transposed").truth();
  return {.function = Function::gemv,
          .m = size_in(sizes, transposed ? "n" : "m"),
          .k = size_in(sizes, transposed ? "m" : "n"),
          .a_transposed = transposed};
}

}  // namespace

const Routine& gemv_routine() {
  static const Routine routine{
      .name = "clblast-gemv",
      .sizes = shape(2048, 2048, 0),
      // CLBlast chooses by the shape. With their first values, the fast kernels take every
      // multiple of 32.
      .variants = "['general'] if m % 32 or n % 32 else ['rotated'] if transposed else ['fast']",
      .kernels = {general_kernel(), fast_kernel(), rotated_kernel()},
      .flops = "2.0 * m * n",
      .elements_moved = "m * n + m + n",
      .period = 1024,
      .timed_call = timed_call,
      // Any set of the fast kernels takes this shape. Its calls with gaps go to the general one.
      .check_sizes = {shape(1024, 1024, 0)},
      .shapes = usual_shapes(),
      .large_shapes = {{shape(4096, 4096, 0)}, {shape(4096, 4096, 1)}},
  };
  return routine;
}

}  // namespace ocltune::blas
