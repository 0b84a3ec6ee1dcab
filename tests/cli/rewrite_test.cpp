#include <numeric>

#include "application.hpp"
#include "kernel_problem.hpp"
#include "ocltune/base/files.hpp"

using namespace ocltune;
using namespace ocltune::testing;
using nlohmann::json;

namespace {

const std::string window_sums = R"(
kernel void sums(global const int* in, global int* out, int n) {
  const int i = get_global_id(0);
  if (i >= n) return;
  out[i] = 0;
  for (int k = i; k < i + 3; ++k) out[i] += in[k];
})";

/// A problem of one launch over 100 items, which reads `in` and writes `out`.
class PlainKernel : public Workspace {
 public:
  explicit PlainKernel(const std::string& source) { write("k.cl", source); }

  json rewrite() const {
    write("p.json", problem.dump());
    return result({"rewrite", "p.json", "-o", "new"})["kernels"][0];
  }

  std::string generated() const { return read_text(path("new/p.cl"), mebibyte); }

  void check_right(const std::string& config, const std::string& sizes = "n=100") const {
    check_says(ocltune({"run", "new/p.json", "--size", sizes, "--config=REWRITE=1," + config}), 0,
               {"ok"});
  }

  json problem = R"json({"name": "sums", "source": "k.cl", "sizes": {"n": 100},
    "buffers": {"in": {"type": "int", "count": "n + 32", "fill": "random"},
                "out": {"type": "int", "count": "n + 32", "fill": 0, "output": true}},
    "launches": [{"kernel": "sums", "args": ["in", "out", {"int": "n"}],
                  "global": ["round_up(n, 16)"], "local": [16]}]})json"_json;
};

bool has(const json& list, const std::string& word) {
  return list.dump().find(word) != std::string::npos;
}

}  // namespace

TEST_CASE("rewrite writes a problem that runs elsewhere, at sizes that no factor divides") {
  PlainKernel kernel(window_sums);
  std::string data(4 * 132, '\0');
  std::iota(data.begin(), data.end(), 0);
  for (std::size_t at = 3; at < data.size(); at += 4) data[at] = 0;
  kernel.write("data/in.bin", data);
  kernel.problem["buffers"]["in"] = {{"type", "int"}, {"count", 132}, {"fill", "data/in.bin"}};
  CHECK(kernel.rewrite()["variants"] ==
        json{"merged work-items", "vectors", "unrolled loops", "no aliasing", "constant scalars"});
  kernel.check_right("VECTOR=16,MERGE_X=2");
  kernel.check_right("MERGE_X=4,STRIDED=1,UNROLL=4,LOCAL_SIZE=8", "n=77");

  kernel.write("new/p.cl", "edited");
  check_says(kernel.ocltune({"rewrite", "p.json", "-o", "new"}), 2, {"p.cl exists"});
  check_says(kernel.ocltune({"rewrite", "p.json", "-o", "."}), 2, {"p.json exists"});
  CHECK(kernel.generated() == "edited");
}

TEST_CASE("summaries show only the parameters that apply, and how to run a variant") {
  PlainKernel kernel(window_sums);
  kernel.problem["rewrite"] = true;
  kernel.problem["parameters"] = {{"GROUP", {4, 2}}};
  kernel.problem["launches"][0]["local"] = {"GROUP"};
  kernel.write("p.json", kernel.problem.dump());
  check_says(
      kernel.ocltune({"run", "p.json", "--config", "VECTOR=8"}), 0,
      {"Config    GROUP=4 REWRITE=0\n", "VECTOR=8 is left out, as it applies only when REWRITE"});

  const std::string variant_wins = "--objective=2 - REWRITE";
  check_says(kernel.ocltune({"tune", "p.json", variant_wins, "--budget=3", "--no-sanitize"}), 0,
             {"a generated variant", "ocltune rewrite p.json -o FOLDER"});
  const std::string best = kernel.ocltune({"best", "p.json", variant_wins}).output;
  const std::string config = best.substr(0, best.find('\n'));
  CHECK(config.find("REWRITE=1") != std::string::npos);
  CHECK(config.find("GROUP=") == std::string::npos);
  CHECK(config.find("STRIDED=") == std::string::npos);
}

TEST_CASE(
    "a search begins with the variants that usually gain most, after the file's own choices") {
  PlainKernel kernel(window_sums);
  kernel.problem["rewrite"] = true;
  kernel.problem["parameters"] = {{"GROUP", {16, 1, 2, 4, 8}}};
  kernel.problem["launches"][0]["local"] = {"GROUP"};
  kernel.problem["try_first"] = {{{"GROUP", 3}}, {{"GROUP", 2}}};
  kernel.write("p.json", kernel.problem.dump());
  const json trials = kernel.result({"tune", "p.json", "--budget=3", "--workers=1"})["trials"];
  REQUIRE(trials.size() == 3);
  CHECK(trials[1]["config"]["GROUP"] == 2);
  CHECK(trials[2]["config"]["VECTOR"] == 16);

  kernel.problem["try_first"] = {{{"GRUOP", 2}}};
  kernel.write("p.json", kernel.problem.dump());
  check_says(kernel.ocltune({"tune", "p.json"}), 2, {"try_first[0]", "did you mean 'GROUP'"});
}

TEST_CASE("geometric functions are computed on vectors, except where the driver must scale") {
  PlainKernel kernel(R"(
kernel void sums(global const float4* in, global float4* out, int n) {
  const int i = get_global_id(0);
  const float4 v = in[i];
  const float scale = i == 40 ? 1e30f : 1;
  out[i] = (float4)(dot(v, v.wzyx), length(v.xyz * scale) / scale, distance(v.lo, v.hi), normalize(v).y);
})");
  for (json& buffer : kernel.problem["buffers"]) buffer["type"] = "float4";
  kernel.rewrite();
  CHECK(kernel.generated().find("* rsqrt(") != std::string::npos);
  kernel.check_right("VECTOR=16,VECTOR_MATH=1");
}

TEST_CASE("an output that must be exact gets no function that may round differently") {
  PlainKernel kernel(R"(
kernel void sums(global const int* in, global int* out, int n) {
  out[get_global_id(0)] = 255 * exp(-(in[get_global_id(0)] & 7) * 0.5f);
})");
  kernel.problem["buffers"]["out"]["tolerance"] = 0;
  kernel.rewrite();
  CHECK(kernel.generated().find("#define OT_VECTOR_MATH 0\n") != std::string::npos);
  kernel.check_right("VECTOR=16");
}

TEST_CASE("shifted comparisons, and conversions in a branch, keep their meaning") {
  PlainKernel kernel(R"(
kernel void sums(global const int* in, global int* out, int n) {
  const int i = get_global_id(0);
  if (i >= n) return;
  int top = INT_MAX - 100;
  if (n < 0) top = n * 0.5f;
  long step = 0;
  if (n > 0) step = -n; else step = (uint)n;
  out[i] = (top ^ (int)(step >> 32)) ^ (in[i] < in[i + 1]) << 3 ^ 64 >> (i > 50);
})");
  kernel.rewrite();
  kernel.check_right("VECTOR=8");
}

TEST_CASE("restrict and constants are used only where the problem establishes them") {
  PlainKernel kernel(R"(
kernel void sums(global int* one, global int* other, int n) {
  const int i = get_global_id(0);
  for (int k = 0; k < 3 && i < n; ++k) { one[i] += k; other[i] *= 2; }
})");
  kernel.problem["launches"][0]["args"][0] = "out";
  kernel.problem["check_sizes"] = {{{"n", 7}}};
  const json variants = kernel.rewrite()["variants"];
  CHECK_FALSE(has(variants, "aliasing"));
  CHECK_FALSE(has(variants, "constant"));
  CHECK(kernel.generated().find("restrict") == std::string::npos);
  kernel.check_right("VECTOR=8");
}

TEST_CASE(
    "a size that reaches the source as a macro keeps its name, and other macros their value") {
  PlainKernel kernel(R"(
#if !defined(cl_khr_byte_addressable_store) || __OPENCL_VERSION__ < 110
#error the device's macros are missing
#endif
kernel void sums(global const int* in, global int* out, int n) {
  const int i = get_global_id(0) - get_global_offset(0);
#if STEP == 1
  if (i < COUNT) out[i] = in[get_global_id(0)] + COUNT;
#else
  if (i < n) out[i] = in[get_global_id(0)] + n;
#endif
})");
  kernel.problem["defines"] = {{"COUNT", "n"}};
  kernel.problem["parameters"] = {{"STEP", {1, 2}}};
  kernel.problem["launches"][0]["offset"] = {5};
  kernel.rewrite();
  kernel.check_right("VECTOR=8", "n=61");
  check_says(kernel.ocltune({"run", "new/p.json", "--config=REWRITE=1,STEP=2"}), 2, {"STEP == 1"});
}

TEST_CASE("the line that prevents a kind of variant is named, and the simpler kinds stay") {
  const auto check = [](const std::string& line, const std::string& reason, const char* config) {
    const PlainKernel kernel(
        "kernel void sums(global const int* in, global int* out, int n) {\n"
        "  const int i = get_global_id(0);\n" +
        line + "\n  out[i] += in[i];\n  end:;\n}");
    const json rewritten = kernel.rewrite();
    INFO(rewritten.dump());
    CHECK(has(rewritten["notes"], "k.cl:3: " + reason));
    CHECK_FALSE(has(rewritten["variants"], "vectors"));
    kernel.check_right(config);
  };
  check("if (i & 1) goto end;", "there is a goto", "MERGE_X=4");
  check("switch (i & 3) { case 1: return; }", "this jump leaves a switch", "MERGE_X=2");
  check("while (atomic_cmpxchg(&out[i], 0, 7) != 0) {}", "a work-item may wait", "MERGE_X=2");
  check("if (in[i] >= 0) barrier(CLK_GLOBAL_MEM_FENCE);", "merged work-items may not all",
        "REWRITE=1");
  check("out[i] = get_global_id(n & 1);", "the axis is not a constant", "REWRITE=1");
}

TEST_CASE("a source that Clang refuses gets no variants, and nothing is written") {
  const PlainKernel kernel(
      "kernel void sums(global int* in, global int* out, int n) { *out = y; }");
  kernel.write("p.json", kernel.problem.dump());
  check_says(kernel.ocltune({"rewrite", "p.json", "-o", "new"}), 1, {"k.cl:1", "'y'"});
  CHECK_FALSE(std::filesystem::exists(kernel.path("new")));
  check_says(kernel.ocltune({"rewrite", "mi", "-o", "new"}), 2, {"can be rewritten"});
}

TEST_CASE("an application finds a generated winner by its own source, and runs it") {
  PlainKernel kernel(window_sums);
  kernel.problem["rewrite"] = true;
  kernel.write("p.json", kernel.problem.dump());
  // The objective picks a variant, whatever the times are.
  kernel.result({"tune", "p.json", "--budget=4", "--strategy=random", "--objective=2 - REWRITE"});
  check_says(kernel.ocltune({"export", "-o", "bests.json"}), 0, {});

  const Application application;
  const TunedBests bests = TunedBests::from_text(read_text(kernel.path("bests.json"), mebibyte));
  const TunedPlan plan = bests.look_up("sums", window_sums, application.device.id, {{"n", 100}});
  REQUIRE(plan.match() == OCLTUNE_MATCH_EXACT);
  CHECK(std::string(plan.needs_enqueue()).find("sums_variant") != std::string::npos);
  Ints numbers(132);
  std::iota(numbers.begin(), numbers.end(), 0);
  const cl::Buffer in = application.buffer(numbers);
  const cl::Buffer out = application.buffer(Ints(132, -1));
  plan.enqueue(application.queue(), {{"in", in()}, {"out", out()}});
  Ints expected(132, -1);
  for (int i = 0; i < 100; ++i) expected[i] = 3 * i + 3;
  CHECK(application.read(out) == expected);

  const std::string edited = window_sums + "\nkernel void other() {}";
  CHECK(bests.look_up("sums", edited, application.device.id, {{"n", 100}}).match() ==
        OCLTUNE_MATCH_DEFAULT);
  kernel.write("k.cl", edited);
  check_says(kernel.ocltune({"export", "-o", "later.json"}), 1, {"edited"});
}
