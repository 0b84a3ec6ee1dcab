#include "ocltune/kernels/clblast/product.hpp"

#include "ocltune/kernels/clblast/library.hpp"

namespace ocltune::blas {

Product::Product(Session& session, const Call& call, int precision, std::uint64_t seed)
    : session_(session),
      call_(call),
      precision_(precision),
      a_(session, "A", scalar(), call.a().elements() * size_of(scalar()), seed),
      b_(session, "B", scalar(), call.b().elements() * size_of(scalar()), seed),
      c_(session, "C", scalar(), call.c().elements() * size_of(scalar()), seed),
      operands_(make_operands(call, precision, seed)) {
  a_.write(operands_.a);
  b_.write(operands_.b);
  restore();
}

double Product::run_ms() {
  const Stopwatch stopwatch;
  enqueue(call_, precision_, {a_.memory()(), b_.memory()(), c_.memory()()}, session_.queue()());
  session_.queue().finish();
  return stopwatch.elapsed_ms();
}

void Product::check_memory() const {
  for (const GuardedBuffer* buffer : {&a_, &b_, &c_}) buffer->check_guards();
  a_.check_unchanged(operands_.a);
  b_.check_unchanged(operands_.b);
}

Output Product::output(std::string name) {
  return {std::move(name), {scalar()}, c_.read(), operands_.expected, {{operands_.tolerance, 0}}};
}

double Product::transfers_ms() {
  const Stopwatch stopwatch;
  a_.write(operands_.a);
  b_.write(operands_.b);
  c_.read();
  return stopwatch.elapsed_ms();
}

std::vector<Call> every_form(const Call& call) {
  std::vector<Call> forms;
  for (unsigned bits = 0; bits < 8; ++bits) {
    Call& form = forms.emplace_back(call);
    form.row_major = (bits & 1) != 0;
    form.a_transposed = (bits & 2) != 0;
    form.b_transposed = (bits & 4) != 0;
    // GEMM reads A and B in place in forms 4 and 3, and GEMV has its fast kernels in the first
    // four. A gap of 16 keeps vector loads aligned.
    form.gap = bits < 5 ? 0 : bits == 5 ? 16 : 3;
    // The sizes that suit GEMV's fast kernels would leave the general one no remainders.
    if (call.function == Function::gemv && form.gap == 3) {
      form.m = call.m / 3 + 2;
      form.k = call.k / 5 + 1;
    }
    form.alpha = bits % 3 == 0 ? 1 : -0.75;
    form.beta = bits % 3 == 0 ? 0 : 0.5;
  }
  return forms;
}

}  // namespace ocltune::blas
