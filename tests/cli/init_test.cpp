#include "kernel_problem.hpp"
#include "ocltune/base/files.hpp"
#include "support/paths.hpp"

using namespace ocltune::testing;

namespace {

const std::string bare = source_path("tests/cli/kernels/bare.cl");

/// What `init` writes for one kernel.
class Drafted : public Workspace {
 public:
  explicit Drafted(const std::string& kernel, const std::string& source = "") {
    const std::string file = source.empty() ? bare : write("own.cl", source);
    const auto outcome = result({"init", file, "--kernel", kernel, "-o", "draft.json"});
    guesses = outcome["guesses"];
    failure = outcome["failure"];
    text = ocltune::read_text(path("draft.json"), ocltune::mebibyte);
    json = nlohmann::json::parse(text, nullptr, true, /*ignore_comments=*/true);
  }

  void check_runs(const std::string& sizes, const std::string& config = "") const {
    std::vector<std::string> arguments = {"run", "draft.json", "--size", sizes};
    if (!config.empty()) arguments.push_back("--config=" + config);
    INFO(text);
    CHECK(failure.empty());
    check_says(ocltune(arguments), 0, {"ok"});
  }

  int guesses = 0;
  std::string failure;
  std::string text;
  nlohmann::json json;
};

}  // namespace

TEST_CASE("init writes beside an element-wise kernel a file that tunes as it is") {
  const Workspace folder;
  std::filesystem::copy(bare, folder.path("my kernels.cl"));
  check_says(
      folder.ocltune({"init", "my kernels.cl"}), 0,
      {"ocltune tune 'my kernels.json'", "saxpy", "--kernel", "It runs", "merged work-items"});
  const auto result = folder.result({"tune", "my kernels.json", "--size=n=5000", "--budget=2"});
  CHECK(result["best"]["config"].contains("GROUP"));
  CHECK(result["best"]["config"].contains("REWRITE"));
  CHECK_FALSE(result["best"]["checked_sizes"].empty());

  folder.write("my kernels.json", "edited");
  check_says(folder.ocltune({"init", "my kernels.cl"}), 2, {"exists", "-o"});
  CHECK(ocltune::read_text(folder.path("my kernels.json"), 100) == "edited");
}

TEST_CASE("init tells inputs from outputs by what the kernel does") {
  const Drafted draft("saxpy");
  CHECK(draft.json["buffers"] == R"({
    "x": {"type": "float", "count": "n", "fill": "random"},
    "y": {"type": "float", "count": "n", "fill": "random", "output": true}})"_json);
  CHECK(draft.json["launches"][0]["args"][3] == R"({"uint": "n"})"_json);
  CHECK_FALSE(draft.json["parameters"].contains("ITEMS"));
}

TEST_CASE("init resolves typedefs, vectors and structs, and keeps an unchecked kernel in bounds") {
  const Drafted draft("unchecked");
  CHECK(draft.json["buffers"] == R"({
    "in": {"type": "float", "count": "n", "fill": "random"},
    "out": {"type": "float4", "count": "n", "output": true},
    "at": {"type": "float", "count": "2 * n", "fill": "random"}})"_json);
  CHECK(draft.json["launches"][0]["global"][0] == "n");
  CHECK(draft.json["constraints"][0] == "n % GROUP == 0");
  draft.check_runs("n=128");
}

TEST_CASE("init lays rows and columns along the axes that the kernel uses") {
  const Drafted draft("transpose");
  CHECK(draft.guesses == 0);
  CHECK(draft.json["launches"][0]["global"] ==
        nlohmann::json{"round_up(cols, GROUP_X)", "round_up(rows, GROUP_Y)"});
  draft.check_runs("rows=13,cols=70");
}

TEST_CASE("init lists #ifndef defaults, and launches fewer work-items for more elements each") {
  const Drafted draft("several_each");
  CHECK(draft.json["parameters"]["ITEMS"] == nlohmann::json{1, 2, 4, 8, 16});
  CHECK(draft.json["default"]["ITEMS"] == 4);
  CHECK(draft.json["launches"][0]["global"][0] == "round_up(ceil_div(count, ITEMS), GROUP)");
  draft.check_runs("count=1001");
}

TEST_CASE("init zeroes what is accumulated, and marks the sizes that it guesses") {
  const Drafted draft("histogram");
  CHECK(draft.json["buffers"]["bins"]["fill"] == 0);
  CHECK(draft.json["launches"][0]["args"][3] == R"({"local": "GROUP"})"_json);
  CHECK(draft.text.find("GUESS: its count") < draft.text.find("\"bins\":"));
  CHECK(draft.guesses == 2);
  draft.check_runs("n=1001");
}

TEST_CASE("init takes neither a loop's limit for a bounds check, nor a stride for an axis") {
  const Drafted pairs("all_pairs");
  CHECK(pairs.json["launches"][0]["global"][0] == "n");
  CHECK(pairs.json["sizes"]["n"] < 10'000);
  const Drafted rows("rows_first");
  CHECK(rows.json["launches"][0]["global"] == nlohmann::json{"rows", "cols"});
  CHECK(rows.json["buffers"]["out"]["count"] == "cols * rows");
}

TEST_CASE("init keeps to a required work-group size") {
  const Drafted draft("fixed");
  CHECK(draft.json["launches"][0]["local"][0] == 32);
  draft.check_runs("n=100");
}

TEST_CASE("init gives images a size, and samplers a mode") {
  Drafted("invert").check_runs("cols=16,rows=8");
  CHECK(Drafted("sampled").json["launches"][0]["args"][1].contains("sampler"));
}

TEST_CASE("init finds the work-group's size in an index, through variables and macros") {
  const Drafted fixed("twice", R"(
#define THREADS 256
kernel void twice(global const float* x, global float* y, int n) {
  int group = get_group_id(0);
  int lane = get_local_id(0);
  int i = group * THREADS + lane;
  if (i < n) y[i] = 2 * x[i];
})");
  CHECK(fixed.json["launches"][0]["local"][0] == 256);
  CHECK(fixed.json["launches"][0]["global"][0] == "round_up(n, 256)");

  const Drafted chosen("count", R"(
#ifdef USER_WG
#define THREADS USER_WG
#else
#define THREADS 128
#endif
kernel void count(global int* y) { y[get_group_id(0) * THREADS + get_local_id(0)] = 1; })");
  CHECK(chosen.json["launches"][0]["local"][0] == "USER_WG");
  CHECK(chosen.json["default"]["USER_WG"] == 128);
  chosen.check_runs("n=256", "USER_WG=32");
}

TEST_CASE("init takes a parameter's values from the conditions that test it") {
  const Drafted draft("copy", R"(
#if WIDTH == 1
typedef float VEC;
#elif 8 == WIDTH
typedef float8 VEC;
#endif
#if VARIANT == 1 || VARIANT == 2
kernel void copy(global const VEC* x, global VEC* y, int n) {
  if (get_global_id(0) < n / WIDTH) y[get_global_id(0)] = x[get_global_id(0)];
}
#endif)");
  CHECK(draft.json["parameters"]["WIDTH"] == nlohmann::json{1, 8});
  CHECK(draft.json["parameters"]["VARIANT"] == nlohmann::json{1, 2});
  CHECK_FALSE(draft.json.contains("defines"));
  draft.check_runs("n=128", "WIDTH=8");
}

TEST_CASE("init follows pointers into helpers, and keeps the work of nested loops small") {
  const Drafted draft("product", R"(
float row_times_column(global const float* row, global const float* column, int k, int n) {
  float sum = 0;
  for (int i = 0; i < k; ++i) sum += row[i] * column[i * n];
  return sum;
}
kernel void product(global float* a, global float* b, global float* c, int m, int n, int k) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x < n && y < m) c[y * n + x] = row_times_column(a + y * k, &b[x], k, n);
})");
  CHECK(draft.json["buffers"] == R"({
    "a": {"type": "float", "count": "k * m", "fill": "random"},
    "b": {"type": "float", "count": "k * n", "fill": "random"},
    "c": {"type": "float", "count": "m * n", "output": true}})"_json);
  CHECK(draft.json["sizes"]["k"] <= 256);
}

TEST_CASE("init keeps a draft that does not run, says why, and points to capture") {
  const Workspace folder;
  folder.write("k.cl", "kernel void k(global int* to) { to[(int)(1.0f + get_global_id(0))] = 1; }");
  check_says(folder.ocltune({"init", "k.cl"}), 0, {"does not run", "ocltune capture"});
  CHECK(std::filesystem::exists(folder.path("k.json")));
}

TEST_CASE("init supplies the macros that a kernel never defines") {
  const Drafted draft("scale", R"(
__attribute__((reqd_work_group_size(BLOCK, 1, 1)))
kernel void scale(global T* data, int n) {
  const int i = get_group_id(0) * BLOCK + get_local_id(0);
#if NEGATED
  if (i < n) data[i] *= -FACTOR;
#else
  if (i < n) data[i] *= FACTOR;
#endif
})");
  CHECK(draft.json["launches"][0]["local"][0] == "BLOCK");
  CHECK(draft.json["parameters"]["NEGATED"] == nlohmann::json{0, 1});
  CHECK(draft.json["defines"]["T"] == "'float'");
  CHECK(draft.text.find("GUESS: the source uses FACTOR") != std::string::npos);
  draft.check_runs("n=100");
}

TEST_CASE("init says why it cannot go on, and writes nothing") {
  const Workspace folder;
  const auto init = [&](const std::string& file, const std::string& kernel = "saxpy") {
    return folder.ocltune({"init", file, "--kernel", kernel, "-o", "draft.json"});
  };
  check_says(init(bare, "saxpi"), 2, {"bare.cl", "did you mean 'saxpy'"});
  check_says(init("gone.cl"), 2, {"cannot read", "gone.cl"});
  check_says(init(folder.write("typo.cl", "kernel void saxpy(global int* x) { *x = y; }")), 2,
             {"does not build", "typo.cl:1", "'y'"});
  check_says(init(folder.write("none.cl", "int one(void) { return 1; }")), 2, {"holds no kernel"});
  check_says(init(folder.write("abort.cl", "#pragma clang __debug crash\n")), 2,
             {"abort.cl", "Clang crashed"});
  CHECK_FALSE(std::filesystem::exists(folder.path("draft.json")));
}
