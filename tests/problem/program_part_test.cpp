#include "ocltune/problem/source/program_part.hpp"

#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "ocltune/device/session.hpp"

using namespace ocltune;

namespace {

/// What the kernel `k` writes, in each part of one program.
std::vector<int> results_in_one_program(const std::string& source,
                                        const std::vector<std::string>& options) {
  std::string merged;
  for (std::size_t number = 0; number < options.size(); ++number) {
    const std::optional<ProgramPart> part = ProgramPart::of(source, options[number]);
    REQUIRE(part);
    merged += part->text(number);
  }
  Session session(select_device("cpu"));
  const cl::Buffer out(session.context(), CL_MEM_WRITE_ONLY, sizeof(int));
  std::vector<int> results(options.size());
  for (std::size_t number = 0; number < options.size(); ++number) {
    cl::Kernel kernel = session.kernel(merged, "", name_in_part("k", number));
    kernel.setArg(0, out);
    session.launch(kernel, {1}, {1});
    session.queue().enqueueReadBuffer(out, CL_TRUE, 0, sizeof(int), &results[number]);
  }
  return results;
}

TEST_CASE("each part of a program has its own macros, types, constants and functions") {
  const std::string source = R"(
    #ifndef GUARD
    #define GUARD
    #ifndef EXTRA
    #define EXTRA 0
    #endif
    #define ALIAS(old, new) typedef old new
    #define INLINE static inline __attribute__((always_inline))
    #define DEFINE_SUM \
      INLINE int sum(int x, int y) { return x + y; }
    ALIAS(TYPE, number);
    enum order { first = N, second };
    struct pair { int x, y; };
    constant int table[2] = {N, 2 * N}, scale = 100;
    int twice(int x);
    DEFINE_SUM
    #if N == 2
    #undef CHAR_BIT
    #define CHAR_BIT 0
    #endif
    kernel void k(global int* out) {
      const struct pair both = {second, table[1]};
      *out = EXTRA + 1000 * CHAR_BIT + scale * sizeof(number) + sum(both.x, twice(both.y));
    }
    int twice(int x) { return ((int2)(x, 2 * x)).y; }
    #endif // The source ends without a new line.)";
  CHECK(results_in_one_program(source, {"-DN=1 -DTYPE=char -D EXTRA=50000", "-DN=2 -DTYPE=short",
                                        "-DN=3 -DTYPE=int"}) == std::vector{58106, 211, 8416});
}

TEST_CASE("a source that would mean something else beside others is no part") {
  const std::string kernel = "\nkernel void k() {}";
  CHECK(ProgramPart::of("#pragma OPENCL EXTENSION cl_khr_fp64 : enable" + kernel, ""));
  CHECK(ProgramPart::of("#define UNROLL _Pragma(\"unroll\")" + kernel, ""));
  for (const std::string start :
       {"#pragma OPENCL FP_CONTRACT OFF", "_Pragma(\"pack(1)\")", "#include <other.h>",
        "global int calls;", "constant int id = __COUNTER__;",
        "#if 1 && \\\n !defined(real)\ntypedef float real;\n#endif"}) {
    CHECK_MESSAGE(!ProgramPart::of(start + kernel, ""), start);
  }
  for (const std::string options : {"-UN", "-DF(x)=x", "-DN=\"1 + 2\"", "-include other.h"}) {
    CHECK_MESSAGE(!ProgramPart::of(kernel, options), options);
  }
}

TEST_CASE("options that are no macros of the user's stay options") {
  CHECK(ProgramPart::of("", "-DN=1 -I \"a -Db\" -cl-mad-enable -D__FAST=1").value().options() ==
        "-I \"a -Db\" -cl-mad-enable -D__FAST=1 ");
}

TEST_CASE("a type gets back the name that the source gave it") {
  CHECK(name_in_source("struct " + name_in_part("my_pair", 12) + "*") == "struct my_pair*");
  CHECK(name_in_source("my_real") == "my_real");
}

}  // namespace
