#include "kernel_problem.hpp"

using namespace ocltune::testing;

namespace {

constexpr const char* sound = R"json({
  "sizes": {"n": 16},
  "parameters": {"GROUP": [1, 2]},
  "default": {"GROUP": 1},
  "buffers": {
    "in": {"type": "int", "count": "n", "fill": "random"},
    "out": {"type": "int", "count": "n", "output": true}},
  "launches": [{"kernel": "add", "global": ["n"], "local": ["GROUP"],
                "args": ["in", "out", {"int": 2}, {"int": 0}]}]})json";

struct Mistake {
  const char* place;
  const char* value;
  std::vector<std::string> words;
};

void check_each(const std::vector<Mistake>& mistakes) {
  for (const Mistake& mistake : mistakes) {
    INFO(std::string(mistake.place), " = ", std::string(mistake.value));
    KernelProblem problem(sound);
    problem.json[nlohmann::json::json_pointer(mistake.place)] =
        nlohmann::json::parse(mistake.value);
    problem.check_refused(mistake.words);
  }
}

}  // namespace

TEST_CASE("an unknown key or name is refused with the nearest") {
  check_each({
      {"/constraint", "[]", {"unknown key 'constraint'", "did you mean 'constraints'"}},
      {"/buffers/out/ouptut", "true", {"buffers.out", "did you mean 'output'"}},
      {"/buffers/in/type", R"("flaot")", {"buffers.in.type", "'float'"}},
      {"/launches/0/local/0", R"("GROUPS")", {"launches[0]", "did you mean 'GROUP'"}},
      {"/launches/0/args/1", R"("outt")", {"launches[0].args", "did you mean 'out'"}},
      {"/launches/0/kernel", R"("addd")", {"unknown kernel", "did you mean 'add'"}},
      {"/default/GROPU", "1", {"default", "did you mean 'GROUP'"}},
      {"/check_sizes", R"([{"m": 1}])", {"check_sizes", "unknown size 'm'"}},
  });
}

TEST_CASE("arguments that do not fit the kernel are refused") {
  check_each({
      {"/launches/0/args", R"(["in", "out"])", {"takes 4 arguments", "lists 2"}},
      {"/launches/0/args/2", R"({"float": 2})", {"args[2]", "given as float", "takes int"}},
      {"/launches/0/args/2", R"("in")", {"args[2] is int", "give a value"}},
      {"/launches/0/args/0", R"({"local": 64})", {"args[0] is int*", "give a buffer"}},
      {"/launches/0/args/2", R"({"int4": [1, 2]})", {"args[2].int4", "give 4 values"}},
      {"/launches/0",
       R"({"kernel": "holes", "global": [8], "args": ["out", {"int": 0}]})",
       {"args[0] is float*", "'out' is a buffer of int"}},
  });
}

TEST_CASE("buffers and spaces that cannot work are refused") {
  check_each({
      {"/sizes/n", "1e13", {"'in' is too large", "smaller size"}},
      {"/sizes/twice", R"("2 * n")", {"sizes.twice", "'defines'"}},
      {"/constraints", R"(["GROUP > 0", "GROUP > 5"])", {"GROUP > 5"}},
      {"/buffers/out/count", R"("n * GROUP")", {"buffers.out", "only a scratch buffer"}},
      {"/buffers/out", R"({"type": "int", "count": 16, "scratch": true})", {"\"output\": true"}},
      {"/buffers/in", R"({"type": "int", "count": 16})", {"buffers.in", "needs a 'fill'"}},
      {"/buffers/in/fill", R"("zeros")", {"buffers.in.fill", "no file 'zeros'", "a number"}},
      {"/buffers/in/fill", R"("gone.npy")", {"buffers.in.fill", "cannot read", "gone.npy"}},
      {"/source", R"("gone.cl")", {"source", "cannot read", "gone.cl"}},
  });
}

TEST_CASE("a stated default that does not build is refused with the compiler's log") {
  KernelProblem problem(sound);
  problem.write("inner.h", "// A header.\nint broken(void) { return oops; }\n");
  problem.json["source"] = problem.write("outer.cl", R"(#if 0
#include "inner.h"
#endif
int also_broken(void) { return alas; }
#include "inner.h"
)");
  problem.check_refused({"does not build", "inner.h:2", "oops", "outer.cl:4", "alas"});
}

TEST_CASE("a parameter that the source overrides is refused") {
  KernelProblem problem(sound);
  problem.json["source"] = problem.write("fixed.cl", "\n#define GROUP 8\nkernel void add() {}");
  problem.check_refused({"fixed.cl:2", "overrides", "#ifndef GROUP"});
}

TEST_CASE("bad JSON is refused with its line") {
  const Workspace folder;
  folder.write("problem.json", "{\n  \"sizes\": {\"n\": 1,}\n}");
  check_says(folder.ocltune({"tune", "problem.json"}), 2, {"problem.json", "line 2", "comma"});
  CHECK_FALSE(std::filesystem::exists(folder.store()));
}
