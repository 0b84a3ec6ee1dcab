#include "ocltune/kernels/clblast/operands.hpp"

#include <Eigen/Core>
#include <limits>
#include <random>
#include <utility>

#include "ocltune/base/stopwatch.hpp"

namespace ocltune::blas {
namespace {

/// Further rows of A are random multiples of these, so the reference for every element of a large
/// product costs little. It is a prime, and fits no tile.
constexpr std::size_t independent_rows = 61;

template <typename Real>
using Matrix = Eigen::Matrix<Real, Eigen::Dynamic, Eigen::Dynamic>;

template <typename Real>
auto mapped(const std::string& bytes, const View& view) {
  using Steps = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  return Eigen::Map<const Matrix<Real>, 0, Steps>(
      reinterpret_cast<const Real*>(bytes.data()) + view.offset, view.rows, view.columns,
      Steps(view.column_step, view.row_step));
}

template <typename Real>
Operands with_copy_expected(const Call& call, Operands operands) {
  const auto a = mapped<Real>(operands.a, call.a());
  const View c_view = call.c();
  operands.expected = operands.c;
  auto* c = reinterpret_cast<Real*>(operands.expected.data());
  for (Eigen::Index column = 0; column < a.cols(); ++column) {
    for (Eigen::Index row = 0; row < a.rows(); ++row)
      c[c_view.at(row, column)] = static_cast<Real>(call.alpha) * a(row, column);
  }
  operands.tolerance = std::numeric_limits<Real>::epsilon();
  return operands;
}

template <typename Real>
Operands operands_in(const Call& call, std::uint64_t seed) {
  std::mt19937_64 random(seed);
  const auto draw = [&] { return static_cast<double>(random() >> 11) * 0x1p-52 - 1; };
  const auto filled = [&](const View& view) {
    std::vector<Real> values(view.elements());
    for (Real& value : values) value = static_cast<Real>(draw());
    return std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Real));
  };
  const View a_view = call.a();
  const View c_view = call.c();
  Operands operands{filled(a_view), filled(call.b()), filled(c_view)};
  if (call.function == Function::copy) return with_copy_expected<Real>(call, std::move(operands));

  const std::size_t rows = std::min(call.m, independent_rows);
  const Matrix<double> top = mapped<Real>(operands.a, a_view).topRows(rows).template cast<double>();
  std::vector<double> factors(call.m, 1);
  for (std::size_t row = rows; row < call.m; ++row) {
    factors[row] = std::copysign(0.75 + draw() / 4, draw());
  }
  auto* a = reinterpret_cast<Real*>(operands.a.data());
  for (std::size_t column = 0; column < call.k; ++column) {
    for (std::size_t row = rows; row < call.m; ++row) {
      a[a_view.at(row, column)] = static_cast<Real>(factors[row] * top(row % rows, column));
    }
  }

  const bool is_syrk = call.function == Function::syrk;
  const View a_turned{call.k, call.m, a_view.column_step, a_view.row_step, a_view.offset};
  const Matrix<double> b =
      mapped<Real>(is_syrk ? operands.a : operands.b, is_syrk ? a_turned : call.b())
          .template cast<double>();
  const Matrix<double> product = top * b;
  operands.expected = operands.c;
  auto* c = reinterpret_cast<Real*>(operands.expected.data());
  for (std::size_t column = 0; column < call.n; ++column) {
    for (std::size_t row = is_syrk ? column : 0; row < call.m; ++row) {
      Real& element = c[c_view.at(row, column)];
      element = static_cast<Real>(call.alpha * factors[row] * product(row % rows, column) +
                                  call.beta * element);
    }
  }
  // Errors add up at random, to a fifth of this at most. SYRK's diagonal has no cancelling terms.
  const double terms = static_cast<double>(call.k) + 8;
  operands.tolerance =
      4 * std::numeric_limits<Real>::epsilon() * terms * (is_syrk ? std::sqrt(terms) : 1);
  return operands;
}

template <typename Real>
double product_ms(const Call& call, const Operands& operands) {
  const Matrix<Real> a = mapped<Real>(operands.a, call.a());
  const Matrix<Real> b = mapped<Real>(operands.b, call.b());
  Matrix<Real> c = mapped<Real>(operands.c, call.c());
  const Stopwatch stopwatch;
  if (call.function == Function::copy) {
    c = a;
  } else {
    c.noalias() = a * b;
  }
  // Keeps the compiler from dropping the product.
  [[maybe_unused]] const volatile Real corner = c(0, 0);
  return stopwatch.elapsed_ms();
}

}  // namespace

Operands make_operands(const Call& call, int precision, std::uint64_t seed) {
  return precision == 32 ? operands_in<float>(call, seed) : operands_in<double>(call, seed);
}

double host_product_ms(const Call& call, int precision, const Operands& operands) {
  return precision == 32 ? product_ms<float>(call, operands) : product_ms<double>(call, operands);
}

}  // namespace ocltune::blas
