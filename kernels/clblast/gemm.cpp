#include "ocltune/kernels/clblast/routine.hpp"

namespace ocltune::blas {
namespace {

// A work-group of MDIMC by NDIMC computes an MWG by NWG tile, KWG steps at a time. With SA or SB
// it first copies its part of A or B to local memory, rearranged to MDIMA or NDIMB wide.
// Tiles are powers of two, as SYRK pads to a multiple of one and then of the other.
Kernel indirect_kernel() {
  return {
      "Xgemm",
      "indirect",
      {
          // Batched GEMM pads k without regard to KREG, and GEMMK=1 gains nothing without it.
          {"GEMMK", "[0]"},
          {"KREG", "[1]"},
          // A tile of twice the matrix would be mostly padding.
          {"MWG", "[16] + [t for t in [32, 64, 128] if t < 2 * m]"},
          {"NWG", "[16] + [t for t in [32, 64, 128] if t < 2 * n]"},
          {"KWG",
           "[16] + [t for t in [32, 64, 128] if t < 2 * k] if device.type == 'cpu' else [8, 16, "
           "32]"},
          {"MDIMC", "[2, 4, 8] if device.type == 'cpu' else [8, 16, 32]"},
          {"NDIMC", "[4, 8, 16] if device.type == 'cpu' else [4, 8, 16, 32]"},
          {"SA", "[0, 1]"},
          {"SB", "[0, 1]"},
          // On a CPU, a work-item copies fastest when it has whole lines.
          {"MDIMA", "[1] if device.type == 'cpu' else [8, 16, 32]", "SA == 1"},
          {"NDIMB", "[1] if device.type == 'cpu' else [8, 16, 32]", "SB == 1"},
          {"KWI", "[2, 4, 8, 16] if device.type == 'cpu' else [1, 2, 4, 8]"},
          {"VWM", "[4, 8, 16] if device.type == 'cpu' else [1, 2, 4, 8]"},
          {"VWN", "[1, 2, 4, 8]"},
          {"STRM", "[0] if device.type == 'cpu' else [0, 1]"},
          {"STRN", "[0] if device.type == 'cpu' else [0, 1]"},
      },
      {
          "MWG % (MDIMC * VWM) == 0",
          "NWG % (NDIMC * VWN) == 0",
          "KWG % KWI == 0",
          // Batched GEMM runs k up to a multiple of VWM, in buffers padded to one of KWG.
          "KWG % VWM == 0",
          "SA == 0 or (MWG % (MDIMA * VWM) == 0 and MDIMC * NDIMC % MDIMA == 0)",
          "SB == 0 or (NWG % (NDIMB * VWN) == 0 and MDIMC * NDIMC % NDIMB == 0)",
          "SA == 0 or KWG * MDIMA % (MDIMC * NDIMC) == 0",
          "SB == 0 or KWG * NDIMB % (MDIMC * NDIMC) == 0",
          "(SA * MWG + SB * NWG) * KWG * precision // 8 <= device.local_mem_size",
          "MDIMC * NDIMC <= device.max_work_group_size",
          // The rest would be right, but slow. A work-item's sums should fill up to half of the
          // registers, of which a CPU with wider vectors also has more.
          ("device.type != 'cpu' or 1024 <= MWG // MDIMC * (NWG // NDIMC) * precision <= "
           "32 * max(device.preferred_vector_width_float, 8) ** 2"),
          "device.type != 'cpu' or (VWM == min(MWG // MDIMC, 16) and VWN == min(NWG // NDIMC, 8))",
          "device.type == 'cpu' or 128 <= MWG // MDIMC * (NWG // NDIMC) * precision <= 4096",
          "device.type == 'cpu' or max(MWG // MDIMC, NWG // NDIMC) <= 16",
          "device.type == 'cpu' or 32 <= MDIMC * NDIMC <= 512",
      },
      {"ceil_div(m, MWG) * MDIMC", "ceil_div(n, NWG) * NDIMC"},
      {"MDIMC", "NDIMC"},
  };
}

// The same scheme on square tiles of WGD, always through local memory, with no padded copies.
Kernel direct_kernel() {
  return {
      "XgemmDirect",
      "direct",
      {
          {"WGD", "[8, 16, 32] if device.type == 'cpu' else [8, 16, 32, 64]"},
          {"MDIMCD", "[8, 4, 2, 1] if device.type == 'cpu' else [8, 16, 32]"},
          {"NDIMCD", "[8, 4, 2] if device.type == 'cpu' else [8, 16, 32]"},
          {"MDIMAD", "[8, 4, 2, 1] if device.type == 'cpu' else [8, 16, 32]"},
          {"NDIMBD", "[8, 4, 2, 1] if device.type == 'cpu' else [8, 16, 32]"},
          {"KWID", "[1, 2] if device.type == 'cpu' else [1, 2, 8]"},
          {"VWMD", "[1, 4, 8] if device.type == 'cpu' else [1, 2, 4]"},
          {"VWND", "[1, 4, 8] if device.type == 'cpu' else [1, 2, 4]"},
          {"PADA", "[0] if device.type == 'cpu' else [1, 0]"},
          {"PADB", "[0] if device.type == 'cpu' else [1, 0]"},
      },
      {
          "WGD % MDIMCD == 0 and WGD % NDIMCD == 0 and WGD % KWID == 0",
          "WGD % (MDIMAD * VWMD) == 0 and MDIMCD * NDIMCD % MDIMAD == 0",
          "WGD % (NDIMBD * VWND) == 0 and MDIMCD * NDIMCD % NDIMBD == 0",
          "WGD * MDIMAD % (MDIMCD * NDIMCD) == 0",
          "WGD * NDIMBD % (MDIMCD * NDIMCD) == 0",
          "WGD * (2 * WGD + PADA + PADB) * precision // 8 <= device.local_mem_size",
          "MDIMCD * NDIMCD <= device.max_work_group_size",
          // An application compiles this kernel four times over, and it is all unrolled.
          "WGD * WGD * KWID <= 64 * MDIMCD * NDIMCD",
          "device.type != 'cpu' or (MDIMAD == MDIMCD and NDIMBD == MDIMCD)",
      },
      {"ceil_div(m, WGD) * MDIMCD", "ceil_div(n, WGD) * NDIMCD"},
      {"MDIMCD", "NDIMCD"},
  };
}

Scope shape(int m, int n, int k) { return {{"m", m}, {"n", n}, {"k", k}}; }

std::vector<Shape> usual_shapes() {
  std::vector<Shape> shapes = {{shape(1024, 1024, 1024), 4}, {shape(512, 512, 512), 2},
                               {shape(1000, 1, 1000)},       {shape(4, 1000, 500)},
                               {shape(30, 30, 4000)},        {shape(1000, 1000, 8)}};
  // An odd side needs the padded copies.
  for (const int side : {8, 24, 47, 64, 95, 137, 191, 383})
    shapes.push_back({shape(side, side, side), side < 64 ? 0.25 : 1});
  return shapes;
}

}  // namespace

const Routine& gemm_routine() {
  static const Routine routine{
      .name = "clblast-gemm",
      .sizes = shape(1024, 1024, 1024),
      .variants = "['indirect', 'direct']",
      .kernels = {indirect_kernel(), direct_kernel()},
      .has_threshold = true,
      .flops = "2.0 * m * n * k",
      .elements_moved = "m * k + k * n + m * n",
      .period = 128,
      .timed_call =
          [](const Scope& sizes) {
            return Call{Function::gemm, size_in(sizes, "m"), size_in(sizes, "n"),
                        size_in(sizes, "k")};
          },
      // The second is whole tiles, which the kernel reads in place.
      .check_sizes = {shape(139, 71, 133), shape(128, 256, 128), shape(1, 3, 2)},
      .siblings = {Function::syrk, Function::gemm_batched},
      .copies = &copy_routine(),
      .shapes = usual_shapes(),
      // A CPU driver takes twenty times as long to compile a direct set, for little gain.
      .sweep_constraint = "VARIANT != 'direct' or device.type != 'cpu'",
      .large_shapes = {{shape(256, 256, 256)},
                       {shape(767, 767, 767)},
                       {shape(1535, 1535, 1535)},
                       {shape(2048, 2048, 2048)},
                       {shape(2048, 2, 2048)}},
  };
  return routine;
}

}  // namespace ocltune::blas
