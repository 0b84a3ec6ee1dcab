#pragma once

#include "ocltune/device/guarded_buffer.hpp"
#include "ocltune/kernels/clblast/operands.hpp"
#include "ocltune/problem/output.hpp"

namespace ocltune::blas {

/// One call of CLBlast, with its operands on the device and the right result.
class Product {
 public:
  /// Throws Error if the device cannot hold it.
  Product(Session& session, const Call& call, int precision, std::uint64_t seed);

  const Call& call() const { return call_; }
  /// Gives C its first values again. They are random, so an unwritten element shows.
  void restore() { c_.write(operands_.c); }
  /// By the host's clock: CLBlast's event covers only the last of its kernels. Throws Failure.
  double run_ms();
  /// Throws Failure (`bad_write`).
  void check_memory() const;
  Output output(std::string name);

  double transfers_ms();
  double host_ms() const { return host_product_ms(call_, precision_, operands_); }

 private:
  Scalar scalar() const { return precision_ == 32 ? Scalar::f32 : Scalar::f64; }

  Session& session_;
  Call call_;
  int precision_;
  GuardedBuffer a_;
  GuardedBuffer b_;
  GuardedBuffer c_;
  Operands operands_;
};

/// The call in each layout and with each operand transposed, some with other factors and with gaps.
std::vector<Call> every_form(const Call& call);

}  // namespace ocltune::blas
