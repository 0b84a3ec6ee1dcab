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

TEST_CASE("a source is no part if a changed name would show, or a name would stay unchanged") {
  const std::string common = R"(
    #define PASTE(a, b) a##b
    #define JOIN(a, b) PASTE(a, b)
    #define QUOTE(a) #a
    int shift(int x) { return x << 1; }
  )";
  const std::string plain = common.substr(0, common.find("#define QUOTE")) + "int shift();\n";
  const auto is_part = [](const std::string& source) {
    return ProgramPart::of(source, "-DMETHOD=shift -DN=4").has_value();
  };
  CHECK(is_part(plain + "typedef JOIN(float, N) lanes;\nconstant int count = JOIN(N, 0);"));
  CHECK(
      is_part(plain + "#if N\n#define REAL float\n#else\n#define REAL double\n#endif\nREAL f();"));
  CHECK(is_part(plain + "#if N\n#define NAME first\nint NAME();\n#endif"));
  CHECK_FALSE(is_part(common + "constant char name[] = QUOTE(METHOD);"));
  for (const std::string rest :
       {"#define FAST_shift 1\n#if JOIN(FAST_, METHOD)\n#endif",
        "#define IS_FAST JOIN(FAST_, METHOD)\n#if 0\n#elif IS_FAST\n#endif",
        "int f() { return sizeof __func__; }", "int JOIN(scale_, N)(int x) { return x; }",
        "#if N == 1\n#define twice(x) 2 * x\n#elif N == 2\nint twice(int x) { return x; }\n#endif",
        "#if N\n#define limit 3\n#else\nconstant int limit = 3;\n#endif",
        "#if N\n#define limit 3\n#else\nenum { first = 1, limit };\n#endif"}) {
    CHECK_MESSAGE(!is_part(plain + rest), rest);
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
