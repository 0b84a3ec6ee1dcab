#pragma once

#include <cstdint>
#include <string>

#include "ocltune/kernels/clblast/call.hpp"

namespace ocltune::blas {

/// The bytes of a call's buffers, random throughout, and what Eigen makes of C.
struct Operands {
  std::string a;
  std::string b;
  std::string c;
  std::string expected;
  /// What rounding in any order of summing can explain.
  double tolerance = 0;
};

Operands make_operands(const Call& call, int precision, std::uint64_t seed);

/// The time of the same product by Eigen, on one core.
double host_product_ms(const Call& call, int precision, const Operands& operands);

}  // namespace ocltune::blas
