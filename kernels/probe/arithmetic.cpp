#include <algorithm>
#include <bit>
#include <numeric>
#include <set>

#include "ocltune/kernels/probe/experiments.hpp"

namespace ocltune::probing {
namespace {

const char* const source =
#include "kernels/probe/arithmetic.cl.inc"
    ;

constexpr std::size_t chains = 12;
constexpr std::size_t steps_per_round = 8;
/// Every sum stays a whole number below 2^24, which a float holds exactly.
constexpr cl_uint most_rounds = 1 << 17;

template <typename Real>
double gflops_at_width(const Gauge& gauge, const std::string& scalar, std::size_t lanes) {
  const cl::Kernel kernel = gauge.session().kernel(
      source, "-DREAL=" + scalar + (lanes > 1 ? std::to_string(lanes) : ""), "multiply_add");
  const Grid grid = gauge.full_grid(kernel, 256);
  // A factor and a term of 1, then a different start for each lane of each chain.
  std::vector<Real> numbers((2 + chains) * lanes, 1);
  std::iota(numbers.begin() + static_cast<std::ptrdiff_t>(2 * lanes), numbers.end(), Real{0});
  const cl::Buffer input = gauge.buffer<Real>(numbers.size());
  const cl::Buffer output = gauge.buffer<Real>(grid.items * lanes);
  gauge.write(input, numbers);

  cl_uint rounds = 0;
  const double round_ms = gauge.fastest_round_ms(
      [&](cl_uint wanted) { return gauge.run_ms(kernel, grid, input, output, rounds = wanted); },
      most_rounds);

  const std::vector<Real> sums = gauge.read<Real>(output, grid.items * lanes);
  bool right = true;
  for (std::size_t index = 0; index < sums.size(); ++index) {
    const std::size_t first_chain = index % lanes + index / lanes % 8 + steps_per_round * rounds;
    const std::size_t expected = chains * first_chain + lanes * (chains * (chains - 1) / 2);
    right = right && sums[index] == static_cast<Real>(expected);
  }
  require_right(right, "multiply_add");
  return giga_per_second(2 * chains * steps_per_round * lanes * grid.items, round_ms);
}

template <typename Real>
double peak_gflops(const Gauge& gauge, const std::string& scalar) {
  const std::size_t floats = gauge.device().limit("preferred_vector_width_float");
  const std::size_t preferred =
      std::bit_floor(std::clamp<std::size_t>(floats * sizeof(float) / sizeof(Real), 1, 16));
  // Some drivers prefer scalars, and then fail to vectorise across work-items.
  const std::size_t widest = (gauge.device().is_cpu() ? 64 : 16) / sizeof(Real);
  std::set<std::size_t> widths = {preferred};
  if (!gauge.is_brief() || preferred == 1) widths.insert(widest);
  double peak = 0;
  for (const std::size_t lanes : widths) {
    peak = std::max(peak, gflops_at_width<Real>(gauge, scalar, lanes));
  }
  return peak;
}

}  // namespace

Scope measure_float_arithmetic(const Gauge& gauge) {
  return {{"float_gflops", peak_gflops<float>(gauge, "float")}};
}

Scope measure_double_arithmetic(const Gauge& gauge) {
  if (!gauge.device().has_extension("cl_khr_fp64")) return {};
  return {{"double_gflops", peak_gflops<double>(gauge, "double")}};
}

}  // namespace ocltune::probing
