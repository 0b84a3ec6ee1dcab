#include <doctest/doctest.h>

#include <filesystem>

#include "cli/affine_problem.hpp"
#include "ocltune/store/store.hpp"

namespace ocltune::testing {
namespace {

using nlohmann::json;

/// A kernel whose MODE 1 runs `code`, and wins by the objective unless it is rejected. Every
/// variant gives the right result on PoCL, so only Oclgrind can reject one.
class Variants : public Workspace {
 public:
  explicit Variants(const std::string& code, const std::string& default_code = "") {
    write("k.cl", R"(
      #define BODY(name) kernel void name(global float* x, global float* y, global int* z, int n, local float* t)
      BODY(plain) { if (get_global_id(0) < n) y[get_global_id(0)] = x[get_global_id(0)]; }
      BODY(k) {
        const int i = get_global_id(0), l = get_local_id(0);
        float v = i < n ? x[i] : 0;
        volatile float unused;
      #if MODE == 1
      )" + code + "\n#else\n" +
                      default_code + "\n#endif\n if (i < n) y[i] = v;\n}\n");
  }

  json tune(std::vector<std::string> options = {},
            const std::vector<std::string>& environment = {}) const {
    options.insert(options.begin(), {"tune", write("p.json", problem.dump()), "--workers=1"});
    return result(options, environment);
  }

  void check_rejected(const std::string& words) const {
    const json tuned = tune();
    CHECK(tuned["best"]["config"]["MODE"] == 0);
    const std::string detail = tuned["trials"][1].value("detail", "");
    CAPTURE(detail);
    CHECK(detail.starts_with("Oclgrind"));
    CHECK(detail.find(words) != std::string::npos);
  }

  void check_wins(std::size_t shared_findings = 0) const {
    const json tuned = tune();
    CAPTURE(tuned["trials"].dump());
    CHECK(tuned["best"]["config"]["MODE"] == 1);
    CHECK(tuned["best"]["not_sanitized"] == "");
    CHECK(tuned["best"]["shared_findings"].size() == shared_findings);
  }

  void use_reference(const char* kernel) {
    problem["reference"] = problem["launches"];
    problem["reference"][0]["kernel"] = kernel;
  }

  json problem = R"json({
    "source": "k.cl", "sizes": {"n": 131072}, "objective": "2 - MODE",
    "parameters": {"MODE": [0, 1], "GROUP": [64]}, "default": {"MODE": 0},
    "buffers": {"x": {"type": "float", "count": "n", "fill": "random"},
                "y": {"type": "float", "count": "n", "output": true},
                "z": {"type": "int", "count": 4, "fill": 0, "scratch": true}},
    "launches": [{"kernel": "k", "args": ["x", "y", "z", {"int": "n"}, {"local": 256}],
                  "global": ["round_up(n, GROUP)"], "local": ["GROUP"]}]})json"_json;
};

constexpr const char* missing_barrier = "t[l] = v; unused = t[l > 0 ? l - 1 : 0];";
constexpr const char* overread = "unused = x[i + 1];";

TEST_CASE("Oclgrind rejects what the device hides, and the next configuration wins") {
  Variants(missing_barrier).check_rejected("data race at local memory in kernel 'k', at k.cl:9");
  Variants("if (l == 0) z[0] += 1;").check_rejected("data race at global memory");
  Variants(overread).check_rejected("Invalid read");
  Variants("t[l + 1] = v;").check_rejected("Invalid write");
  Variants("if (i == 0) z[0] = t[3];").check_rejected("Uninitialized value");
}

TEST_CASE("a barrier that is missing between two tiles is found, however the sizes shrink") {
  Variants kernel(R"(
    for (int start = 0; start < DEPTH; start += GROUP) {
      t[l] = start;
      barrier(CLK_LOCAL_MEM_FENCE);
      unused = t[GROUP - 1 - l];
    })");
  kernel.problem["sizes"]["depth"] = 256;
  kernel.problem["defines"] = {{"DEPTH", "depth"}};
  kernel.check_rejected("data race at local memory");
}

TEST_CASE("a read past the end that shows only at the tuned size is found") {
  Variants kernel("unused = x[i];");
  kernel.problem["sizes"]["n"] = 100001;
  kernel.check_rejected("n=100001");
}

TEST_CASE("where a data file fixes the size, some work-groups are simulated") {
  Variants kernel("if (l == 0) z[0] += 1;");
  kernel.write("x.raw", std::string(131072 * sizeof(float), '\x3f').replace(0, 4, "abcA"));
  kernel.problem["buffers"]["x"]["fill"] = "x.raw";
  kernel.check_rejected("n=131072: Read-write data race");
}

TEST_CASE("sound idioms pass, though Oclgrind reports them or fails on them") {
  Variants(R"(
    z[0] = 1;
    if (!z[1]) z[1] = 1;
    int seen;
    do { seen = z[2]; } while (atomic_cmpxchg(z + 2, seen, seen + 1) != seen);
    if (i > z[3]) atomic_max(z + 3, i);
    local float rows[8][8];
    rows[0][l] = v;
    barrier(CLK_LOCAL_MEM_FENCE);
    float4 lanes;
    lanes.x = rows[l / 8][l % 8];
    v = fmax(lanes, -10.0f).x;)")
      .check_wins();
  Variants("float c; unused = sincos(v, &c) + (l - n < 0 ? n - l : l - n);").check_wins();
  Variants("float c; unused = sincos(v, &c);" + std::string(overread))
      .check_rejected("Invalid read");
}

TEST_CASE("a kernel for whole runs of 1000 is not rejected at a size that it was not written for") {
  Variants kernel("unused = x[min(i, n - 1) / 1000 * 1000 + 999];");
  kernel.problem["sizes"]["n"] = 100000;
  kernel.check_wins();
}

TEST_CASE("a finding that the reference shares is reported, and excuses no other") {
  Variants(overread, "unused = x[i + 2];").check_wins(1);
  Variants(overread + std::string(missing_barrier), overread).check_rejected("data race");

  Variants with_sound_reference(overread, overread);
  with_sound_reference.use_reference("plain");
  const std::string file =
      with_sound_reference.write("p.json", with_sound_reference.problem.dump());
  CHECK(with_sound_reference.ocltune({"tune", file}).status == 1);
}

TEST_CASE("where Oclgrind does not run, the summary and the stored best say so") {
  const Variants kernel(missing_barrier);
  const auto stored_reason = [&] { return Store(kernel.store()).bests().at(0).not_sanitized; };
  CHECK(kernel.tune({"--no-sanitize"})["best"]["config"]["MODE"] == 1);
  CHECK(stored_reason() == "that was turned off");

  std::filesystem::permissions(kernel.write("oclgrind", "#!/bin/sh\nexit 127\n"),
                               std::filesystem::perms::owner_all);
  const Outcome outcome =
      kernel.ocltune({"tune", "p.json"}, {"PATH=" + kernel.path(".") + ":/usr/bin:/bin"});
  CHECK(outcome.says("Oclgrind  did not check it"));
  CHECK(stored_reason().find("apt install oclgrind") != std::string::npos);

  CHECK(kernel.tune()["best"]["config"]["MODE"] == 0);
  CHECK(stored_reason().empty());
}

}  // namespace
}  // namespace ocltune::testing
