#include "kernel_problem.hpp"
#include "ocltune/base/files.hpp"
#include "ocltune/base/npy.hpp"
#include "ocltune/runtime/element_type.hpp"

using namespace ocltune;
using namespace ocltune::testing;

namespace {

constexpr const char* adding = R"json({
  "sizes": {"n": 16},
  "parameters": {"FAULT": [0, 1]},
  "buffers": {
    "in": {"type": "int", "count": "n", "fill": 40},
    "out": {"type": "int", "count": "n", "output": true}},
  "launches": [{"kernel": "add", "global": ["n"], "local": [1],
                "args": ["in", "out", {"int": 2}, {"int": "FAULT"}]}]})json";

constexpr const char* mirroring = R"json({
  "sizes": {"width": 5, "height": 3},
  "parameters": {"FAULT": [0, 1]},
  "buffers": {
    "in": {"type": "uchar4", "image": ["width", "height"], "normalized": true, "fill": "random"},
    "out": {"type": "float4", "image": ["width", "height"], "output": true}},
  "launches": [{"kernel": "mirror", "global": ["width", "height"], "local": [1, 1],
                "args": ["in", "out", {"int": "FAULT"}]}],
  "reference": {"command": ["/usr/bin/python3", "mirror.py"]}})json";

std::string python_script(const std::string& body) {
  return "import json, os, sys\nimport numpy as np\nos.chdir(sys.argv[1])\n"
         "sizes = json.load(open('sizes.json'))\n" +
         body + "\n";
}

std::vector<double> saved(const Workspace& folder, const std::string& file) {
  const std::string bytes = npy_elements(read_bytes(folder.path(file), mebibyte), Scalar::f64);
  std::vector<double> numbers;
  for (std::size_t at = 0; at < bytes.size(); at += 8) {
    numbers.push_back(load_number(Scalar::f64, &bytes[at]));
  }
  return numbers;
}

}  // namespace

TEST_CASE("vectors, structs, halves and local memory reach the kernel") {
  const KernelProblem problem(R"json({
    "buffers": {
      "halves": {"type": "half", "count": 2, "fill": 0.5},
      "points": {"type": "float3", "count": 2, "fill": "points.npy"},
      "out": {"type": "float3", "count": 2, "output": true},
      "sums": {"type": "half", "count": 2, "output": true}},
    "launches": [{"kernel": "mix_types", "global": [2], "local": [1], "args": [
      "halves", "points", "out", "sums", {"float4": [1, 10, "50 * 2", 4]}, {"bytes": "pair.bin"},
      {"local": 4}]}]})json");
  problem.write("pair.bin", encode(Scalar::i32, 20) + encode(Scalar::f32, 0.25));
  write_npy(problem.path("points.npy"), Scalar::u8, {2, 3}, "\1\2\3\4\5\6");
  check_says(problem.call({"run", "--outputs", "results"}), 0, {"mix_types"});
  std::vector<double> out = saved(problem, "results/out.npy");
  REQUIRE(out.size() == 8);
  out[3] = out[7] = 0;
  CHECK(out == std::vector<double>{1.5, 20.5, 300.5, 0, 4.5, 50.5, 600.5, 0});
  CHECK(saved(problem, "results/sums.npy") == std::vector<double>{24.75, 24.75});

  problem.write("pair.bin", encode(Scalar::i32, 20));
  problem.check_refused({"args[5]", "pair.bin holds 4 bytes", "Pair takes 8"});
}

TEST_CASE("images are checked against NumPy, pixel by pixel") {
  const KernelProblem problem(mirroring);
  problem.write("mirror.py", python_script("np.save('out', np.load('in.npy')[:, ::-1] / 255)"));
  problem.check_statuses("FAULT", {{0, "ok"}, {1, "wrong_result"}});
}

TEST_CASE("one run of a fill command makes matching data at every size") {
  KernelProblem problem(adding);
  problem.json["defines"] = {{"TWICE", "2 * n"}};
  problem.json["check_sizes"] = {{{"n", 7}}};
  problem.json["buffers"]["in"]["fill"] = {{"command", {debian_python, "fill.py"}}};
  problem.json["reference"] = {{"command", {debian_python, "reference.py", "{folder}", "{n}"}}};
  problem.write("fill.py", python_script("np.save('in', np.arange(sizes['n']) + sizes['TWICE'])"));
  problem.write("reference.py",
                python_script("n = int(sys.argv[2])\nnp.save('out', np.arange(n) + 2 * n + 2)"));
  problem.check_statuses("FAULT", {{0, "ok"}, {1, "wrong_result"}});
}

TEST_CASE("a reference command that fails or writes nothing is the problem's fault") {
  KernelProblem problem(adding);
  problem.json["reference"] = {{"command", {"sh", "-c", "echo no licence >&2; exit 3"}}};
  problem.check_refused({"reference", "exit status 3", "no licence"});
  problem.json["reference"] = {{"command", {"true"}}};
  problem.check_refused({"did not write out.npy"});
}

TEST_CASE("saved outputs serve as expect, even for random inputs") {
  KernelProblem problem(adding);
  problem.json["buffers"]["in"]["fill"] = "random";
  REQUIRE(problem.call({"run", "-o", "."}).status == 0);
  problem.json["buffers"]["out"]["expect"] = "out.npy";
  problem.check_statuses("FAULT", {{0, "ok"}, {1, "wrong_result"}});
}

TEST_CASE("options apply to their own launch alone") {
  KernelProblem problem(adding);
  nlohmann::json second = problem.json["launches"][0];
  second["args"][0] = "out";
  problem.json["launches"][0]["options"] = "-DGAIN=10";
  problem.json["launches"].push_back(second);
  REQUIRE(problem.call({"run", "-o", "."}).status == 0);
  CHECK(saved(problem, "out.npy") == std::vector<double>(16, 422));
}

TEST_CASE("run shows the options, the log, each kernel's time and the first wrong elements") {
  KernelProblem problem(adding);
  check_says(problem.call({"run", "--config", "FAULT=1", "-o", "."}), 1,
             {"wrong_result", "wrong in 1 of 16", "out[5] is 43, expected 42", "ms  add"});
  CHECK(saved(problem, "out.npy").at(5) == 43);
  check_says(
      problem.ocltune({"run", "--config", "FAULT=1", problem.path("problem.json"), "--json"}), 1,
      {"wrong_result"});
  check_says(problem.call({"run", "--config", "FAUL=1"}), 2, {"did you mean 'FAULT'"});
  problem.json["source"] = problem.write("broken.cl", "\nkernel void add() { oops = FAULT; }");
  check_says(problem.call({"run"}), 1, {"-DFAULT=0", "broken.cl:2", "oops", "compile_error"});
  CHECK_FALSE(std::filesystem::exists(problem.store()));
}

TEST_CASE("a device that lacks a feature says which") {
  KernelProblem problem(adding);
  problem.json["default"] = {{"FAULT", 0}};
  problem.json["source"] = problem.write("exotic.cl", R"(
#pragma OPENCL EXTENSION cl_none_such : enable
kernel void add() { such_t such; })");
  problem.check_refused({"lacks cl_none_such"});
}

TEST_CASE("the objective of a kernel sees its time, parameters and sizes") {
  KernelProblem problem(adding);
  problem.json["parameters"] = {{"FAULT", {0}}, {"WORK", {1, 1'000'000'000}}};
  const nlohmann::json best = problem.tune_all({"--objective", "time_ms / (WORK * n)"})["best"];
  CHECK(best["config"]["WORK"] == 1'000'000'000);
  CHECK(best["objective"].get<double>() * 16e9 == doctest::Approx(best["time_ms"].get<double>()));
  CHECK(problem.call({"best", "--objective=time_ms/(WORK*n)", "--json"}).json()["match"] ==
        "exact");
  check_says(problem.call({"tune", "--objective", "time_ms / WROK"}), 2, {"unknown name 'WROK'"});
}

TEST_CASE("what the reference leaves unwritten or NaN must be so, and nothing else") {
  KernelProblem problem(R"json({
    "parameters": {"FAULT": "range(6)"},
    "default": {"FAULT": 0},
    "buffers": {"out": {"type": "float", "count": 8, "output": true}},
    "launches": [{"kernel": "holes", "global": [8], "local": [1], "args": ["out", {"int": "FAULT"}]}]
  })json");
  SUBCASE("among candidates") {
    problem.json["reference"] = problem.json["launches"];
    problem.json["reference"][0]["args"][1] = {{"int", 0}};
    std::map<int, std::string> expected = {{0, "ok"}};
    for (int fault = 1; fault < 6; ++fault) expected[fault] = "wrong_result";
    problem.check_statuses("FAULT", expected);
  }
  SUBCASE("a reference that is so throughout") {
    problem.json["default"]["FAULT"] = 6;
    problem.check_refused({"all of 'out' unwritten, NaN or infinite"});
  }
}

TEST_CASE("a sum may be reordered, but not lose a term") {
  const KernelProblem problem(R"json({
    "sizes": {"n": 100000},
    "parameters": {"WAYS": [1, 7, 64], "FIRST": [0, 1]},
    "buffers": {"in": {"type": "float", "count": "n", "fill": [0.5, 1]},
                "total": {"type": "float", "count": 1, "output": true}},
    "launches": [{"kernel": "sum", "global": [1], "local": [1],
                  "args": ["in", "total", {"int": "n"}, {"int": "WAYS"}, {"int": "FIRST * n // 1000"}]}]
  })json");
  problem.check_statuses("FIRST", {{0, "ok"}, {1, "wrong_result"}});
}
