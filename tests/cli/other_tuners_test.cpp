#include "kernel_problem.hpp"
#include "ocltune/base/files.hpp"

using namespace ocltune::testing;

namespace {

/// ITEMS = 4 gets one element wrong.
const char* const add_source = R"(
kernel void add(global const float* a, global const int* b, global float* sum, local float* own,
                float extra) {
  for (int k = 0; k < ITEMS; ++k) {
    const int i = get_global_id(0) * ITEMS + k;
    own[get_local_id(0)] = a[i] + b[i];
    sum[i] = own[get_local_id(0)] + extra + (ITEMS == 4 && i == 77);
  }
})";

const char* const ktt_problem = R"json({
  "ConfigurationSpace": {
    "TuningParameters": [{"Name": "GROUP", "Type": "uint", "Values": "[16]"},
                         {"Name": "ITEMS", "Type": "uint", "Values": "[2**i for i in range(4)]"}],
    "Conditions": [{"Parameters": ["ITEMS"], "Expression": "ITEMS != 2"}]},
  "Search": {"Name": "Random"},
  "KernelSpecification": {
    "Language": "OpenCL", "KernelName": "add", "KernelFile": "add.cl", "CompilerOptions": [""],
    "GlobalSizeType": "CUDA", "GlobalSize": {"X": "256 / GROUP / ITEMS", "Y": "1"},
    "LocalSize": {"X": "GROUP"},
    "Arguments": [
      {"Name": "a", "Type": "float", "Size": 256, "MemoryType": "Vector", "AccessType": "ReadOnly",
       "FillType": "Generator", "DataSource": "i / 2"},
      {"Type": "int32", "MemoryType": "Vector", "AccessType": "ReadOnly",
       "FillType": "BinaryRaw", "DataSource": "ones.bin"},
      {"Name": "sum", "Type": "float", "Size": 256, "MemoryType": "Vector",
       "AccessType": "WriteOnly", "FillType": "Constant", "FillValue": 0},
      {"Type": "float", "Size": "GROUP", "MemoryType": "Local"},
      {"Type": "float", "MemoryType": "Scalar", "FillValue": 3.0}],
    "ReferenceArguments": [
      {"Name": "right", "TargetName": "sum", "FillType": "Generator", "DataSource": "i / 2 + 4",
       "ValidationMethod": "SideBySideComparison", "ValidationThreshold": 0.01}]}})json";

const char* const kernel_tuner_source = R"(
#ifndef kernel_tuner
#define block_size_x 32
#define block_size_y 1
#define loop_unroll_factor_k 2
#define shift 3
#endif
kernel void shifted(global float* out, global const float* in, int n) {
  const int i = get_global_id(0);
  float sum = block_size_y + (grid_size_x == get_num_groups(0) ? 0 : block_size_x);
  #pragma unroll loop_unroll_factor_k
  for (int k = 0; k < 4; ++k) sum += k * shift;
  if (i < n) out[i] = in[i] + sum;
})";

const char* const kernel_tuner_problem = R"json({
  "General": {"BenchmarkName": "milo"},
  "ConfigurationSpace": {"TuningParameters": [
    {"Name": "block_size_x", "Type": "int", "Values": "[16, 48]", "Default": [48]},
    {"Name": "loop_unroll_factor_k", "Type": "int", "Values": "[0, 2]", "Default": 7},
    {"Name": "shift", "Type": "int", "Values": "[3]"}]},
  "Budget": [{"Type": "ConfigurationFraction", "BudgetValue": 0.5}],
  "KernelSpecification": {
    "Language": "OpenCL", "KernelName": "shifted", "KernelFile": "shifted.cl",
    "GlobalSize": {"X": "262144 // block_size_x"}, "GlobalSizeType": "CUDA",
    "LocalSize": {"X": "block_size_x", "Y": "block_size_y"},
    "ProblemSize": [100], "GridDivX": ["block_size_x"], "Stream": null,
    "Arguments": [
      {"Name": "out", "Type": "float", "MemoryType": "Vector", "Size": "ProblemSize[0]",
       "FillType": "Constant", "FillValue": 0, "Output": 1},
      {"Name": "in", "Type": "float", "MemoryType": "Vector", "AccessType": "ReadOnly",
       "Size": "ProblemSize[0] + max(block_size_x)", "FillType": "Constant", "FillValue": 2},
      {"Name": "n", "Type": "int32", "MemoryType": "Scalar", "FillValue": 100}],
    "ReferenceArguments": [
      {"Name": "right", "TargetName": "out", "FillType": "Constant", "FillValue": 21}]}})json";

class Newcomer : public Workspace {
 public:
  Newcomer() {
    write("add.cl", add_source);
    const std::vector<std::int32_t> ones(256, 1);
    write("ones.bin", {reinterpret_cast<const char*>(ones.data()), 4 * ones.size()});
    write("shifted.cl", kernel_tuner_source);
  }

  /// The KTT problem, with one value of its KernelSpecification changed.
  std::string changed(const std::string& pointer, const nlohmann::json& value) const {
    auto problem = nlohmann::json::parse(ktt_problem);
    problem["KernelSpecification"][nlohmann::json::json_pointer(pointer)] = value;
    return write("changed.json", problem.dump());
  }
};

}  // namespace

TEST_CASE("a T1 file in KTT's manner tunes against its reference, and its trials travel as T4") {
  const Newcomer folder;
  ocltune::write_file(folder.path("add.t1.json.gz"), {ktt_problem});
  const auto result = folder.result({"tune", "add.t1.json.gz"});
  CHECK(result["default_is_reference"] == false);
  REQUIRE(result["trials"].size() == 3);
  for (const auto& trial : result["trials"]) {
    CHECK((trial["status"] == "wrong_result") == (trial["config"]["ITEMS"] == 4));
  }

  CHECK(folder.result({"export", "--format", "t4", "-o", "t4.json"})["trials"] == 3);
  const auto exported = nlohmann::json::parse(ocltune::read_text(folder.path("t4.json"), 1 << 20));
  for (const auto& entry : exported["results"]) {
    CHECK(entry["times"].is_object());
    CHECK((entry["invalidity"] == "correctness") == (entry["configuration"]["ITEMS"] == 4));
    CHECK(entry["correctness"] == (entry["invalidity"] == "correct" ? 1 : 0));
  }
  CHECK(folder.result({"replay", "t4.json", "--prior", "t4.json"})["runs"][0]["rows"].size() == 3);
  CHECK(folder.result({"import", "t4.json", "--trials", "add.t1.json.gz"})["trials"] == 3);
}

TEST_CASE("a T1 file in Kernel Tuner's manner tunes within its budget, unless --budget is given") {
  const Newcomer folder;
  folder.write("milo.json", kernel_tuner_problem);
  const auto result = folder.result({"tune", "milo.json"});
  CHECK(result["trials"].size() == 2);
  CHECK(result["default"]["config"] ==
        R"({"block_size_x": 48, "loop_unroll_factor_k": 0, "shift": 3})"_json);
  CHECK(result["default"]["status"] == "ok");
  CHECK(folder.result({"tune", "milo.json", "--budget", "3"})["trials"].size() == 3);
  check_says(
      folder.ocltune({"best", "milo.json", "--format", "defines", "--store", "empty.db"}), 0,
      {"-Dloop_unroll_factor_k= ", "-Dkernel_tuner=1", "-Dgrid_size_x=3", "-Dblock_size_y=1"});
}

TEST_CASE("space takes a T1 file that cannot be tuned, and tune says why") {
  const Newcomer folder;
  const auto check = [&](const char* pointer, const nlohmann::json& value, const char* cause) {
    const std::string file = folder.changed(pointer, value);
    CHECK(folder.result({"space", file})["valid"] == 3);
    check_says(folder.ocltune({"tune", file}), 2, {"changed.json", cause});
  };
  check("/Language", "CUDA", "only OpenCL kernels can be tuned");
  check("/KernelFile", "gone.cl", "KernelSpecification.KernelFile: there is no file");
  check("/Arguments/0/FillType", "Script", "Arguments[0].FillType: a Script is never executed");
  check("/Arguments/0/DataSource", "open('made', 'w')", "Arguments[0].DataSource");
  check("/Arguments/1/FillType", "Random", "'Size'");
  check("/GlobalSize/X", "256 // GRUOP", "GlobalSize.X");
  check("/ReferenceArguments/0/TargetName", "sun", "did you mean 'sum'");
  CHECK_FALSE(std::filesystem::exists(folder.path("made")));

  folder.write("code.json", R"json({"ConfigurationSpace": {"TuningParameters": [
      {"Name": "X", "Type": "int", "Values": "__import__('os').mkdir('made')"}]}})json");
  check_says(folder.ocltune({"space", "code.json"}), 2, {"TuningParameters[0].Values"});
}

TEST_CASE("fit and explain tell a cache from a problem by content") {
  const Newcomer folder;
  std::string cache = R"({"tune_params_keys": ["x"], "cache": {)";
  for (int x = 1; x <= 20; ++x) {
    const std::string number = std::to_string(x);
    cache += "\n\"" + number + "\": {\"x\": " + number + ", \"time\": " + number + "},";
  }
  folder.write("cache.json", cache);
  CHECK(folder.result({"fit", "cache.json", "-o", "x.model"})["rows"] == 20);
  CHECK(folder.result({"explain", "cache.json"})["rows"] == 20);
  ocltune::write_file(folder.path("problem.gz"), {ktt_problem});
  check_says(folder.ocltune({"explain", "problem.gz"}), 2, {"tune"});
}

TEST_CASE("init drafts a file that runs for a kernel written for Kernel Tuner") {
  const Newcomer folder;
  folder.result({"init", "shifted.cl"});
  check_says(folder.ocltune({"run", "shifted.json", "--size=n=1000", "--config=block_size_x=16"}),
             0, {"ok"});
}

TEST_CASE("a variable with the name of one of Kernel Tuner's macros is left alone") {
  const Workspace folder;
  folder.write("own.cl", R"(kernel void own(global int* out) {
    const int block_size_x = get_local_size(0);
    out[get_global_id(0)] = block_size_x * block_size_y;
  })");
  folder.write("own.json", R"({"source": "own.cl", "sizes": {"n": 8},
    "buffers": {"out": {"type": "int", "count": "n", "expect": {"formula": "n / 2"}}},
    "launches": {"kernel": "own", "args": "out", "global": "n", "local": 4}})");
  check_says(folder.ocltune({"run", "own.json"}), 0, {"ok"});
}
