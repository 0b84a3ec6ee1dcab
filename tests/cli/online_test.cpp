#include <atomic>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <thread>

#include "application.hpp"
#include "ocltune/base/files.hpp"

using namespace ocltune;
using namespace ocltune::testing;
using nlohmann::json;
namespace fs = std::filesystem;

namespace {

enum Way {
  slow,
  quick,
  wrong,
  unwritten,
  past_end,
  into_input,
  stale_local,
  wrong_if_large,
  slower,
  unsteady
};

// The way is an argument, so that the source is built only once.
const std::string source = R"(
kernel void twice(global int* x, global int* y, global int* spare, int way) {
  volatile local int kept[1];
  const int i = get_global_id(0);
  volatile int spin = way == 0 ? 100000 : way == 8 ? 1000000 : 0;
  while (spin > 0) --spin;
  if (way == 3 && i == 5) return;
  if (way == 4) y[i + 1] = 2 * x[i + 1];
  const int stale = way == 6 && kept[0] == 0x74747474;
  y[i] = 2 * x[i] + (way == 2) + stale + (way == 7 && x[i] > 1000) + (way == 9 ? spare[i] : 0);
  if (way == 5) x[i] = 0;
})";

const json twice = R"json({
  "parameters": {"WAY": "list(range(10))"},
  "buffers": {"x": {"type": "int", "count": 16, "fill": "random"},
              "y": {"type": "int", "count": 16, "output": true},
              "spare": {"type": "int", "count": 16, "scratch": true}},
  "launches": [{"kernel": "twice", "args": ["x", "y", "spare", {"int": "WAY"}],
                "global": 16, "local": 1}]})json"_json;

/// An application whose file of bests comes from another device.
struct Shipped : Application {
  Shipped(int winner, const std::vector<int>& rivals, const json& keys = twice,
          const std::string& code = source)
      : kernels(code) {
    BestEntry entry = parse_bests_file(bests_text(code, keys, {{"WAY", winner}})).at(0).at(0);
    entry.device.name = "Another";
    entry.device.properties["device.max_compute_units"] = 999;
    for (const int rival : rivals) entry.rivals[to_text(Config{{"WAY", rival}})] = 1.1;
    text = bests_file_text({entry});
  }

  TunedPlan start() const {
    TunedBests bests = TunedBests::from_text(text);
    bests.enable_tuning(cache.path("cache"));
    return bests.look_up("p", kernels, device.id, {});
  }

  /// Whether the call doubles `first`, `first + 1` and so on, and leaves all else alone.
  bool doubles(const TunedPlan& plan, int first = 1) const {
    Ints content(16);
    std::iota(content.begin(), content.end(), first);
    const cl::Buffer x = buffer(content);
    const cl::Buffer y = buffer(Ints(17, -1));
    plan.enqueue(queue(), {{"x", x()}, {"y", y()}});
    Ints expected(17, -1);
    std::ranges::transform(content, expected.begin(), [](int value) { return 2 * value; });
    return read(y) == expected && read(x) == content;
  }

  std::string kernels;
  std::string text;
  TemporaryFolder cache;
};

json patched(const char* patch) {
  json keys = twice;
  keys.merge_patch(json::parse(patch));
  return keys;
}

}  // namespace

TEST_CASE("the first calls try the shipped candidates, and the next start knows the winner") {
  const Shipped app(slower, {quick, wrong});
  const TunedPlan plan = app.start();
  CHECK_FALSE(plan.tuning().finished);
  for (std::size_t call = 1; call <= 3; ++call) {
    CHECK(app.doubles(plan));
    CHECK(plan.tuning().tried == call);
  }
  CHECK(plan.tuning().finished);
  CHECK(plan.tuning().config == "WAY=1");

  for (const auto& file : fs::recursive_directory_iterator(app.cache.path("cache"))) {
    CHECK((file.status().permissions() & ~fs::perms::owner_all) == fs::perms::none);
  }
  const TunedPlan again = app.start();
  CHECK(app.doubles(again));
  CHECK(again.tuning().finished);
  CHECK(again.tuning().speedup == plan.tuning().speedup);
}

TEST_CASE("a winner that is wrong on this device never reaches the application") {
  for (const int way :
       {wrong, unwritten, past_end, into_input, stale_local, wrong_if_large, unsteady}) {
    CAPTURE(way);
    const Shipped app(way, {});
    const TunedPlan plan = app.start();
    REQUIRE(plan.match() == OCLTUNE_MATCH_SIMILAR_DEVICE);
    CHECK(app.doubles(plan));
    CHECK(plan.tuning().description == "1 tried, of which 1 failed; it runs the default, WAY=0");
    CHECK(app.doubles(plan, 5000));
  }
}

TEST_CASE("a leader that fails on the data of a later call loses its place") {
  const Shipped app(wrong_if_large, {slower}, patched(R"({"buffers": {"x": {"fill": [0, 9]}}})"));
  const TunedPlan plan = app.start();
  CHECK(app.doubles(plan));
  CHECK(plan.tuning().config == "WAY=7");
  CHECK(app.doubles(plan, 5000));
  CHECK(plan.tuning().config == "WAY=0");
}

TEST_CASE("a candidate is checked by the problem's tolerance and compare rule") {
  for (const char* patch : {R"({"buffers": {"y": {"tolerance": {"absolute": 1}}}})",
                            R"({"buffers": {"y": {"compare": {"except": [5, 6]}}}})"}) {
    const bool is_tolerant = json::parse(patch)["buffers"]["y"].contains("tolerance");
    const Shipped app(wrong, {unwritten}, patched(patch));
    const TunedPlan plan = app.start();
    app.doubles(plan);
    app.doubles(plan);
    CHECK(plan.tuning().config == (is_tolerant ? "WAY=2" : "WAY=3"));
  }
}

TEST_CASE("where nothing can be checked, a call runs what was looked up") {
  const char* patch = nullptr;
  SUBCASE("a command verifies") { patch = R"({"verify": {"command": ["true"]}})"; }
  SUBCASE("the default differs from itself") { patch = R"({"default": {"WAY": 9}})"; }
  const Shipped app(quick, {wrong}, patched(patch));
  const TunedPlan plan = app.start();
  CHECK(app.doubles(plan));
  CHECK(plan.tuning().finished);
  CHECK(plan.tuning().tried == 0);
  CHECK(plan.tuning().config == "WAY=1");
}

TEST_CASE("no candidate passes on zeros alone") {
  const Shipped app(wrong_if_large, {},
                    patched(R"({"buffers": {"x": {"fill": 0}, "y": {"fill": 7}}})"));
  const TunedPlan plan = app.start();
  const cl::Buffer x = app.buffer(Ints(16));
  const cl::Buffer y = app.buffer(Ints(16));
  plan.enqueue(app.queue(), {{"x", x()}, {"y", y()}});
  CHECK(plan.tuning().tried == 0);
  CHECK(app.doubles(plan, 5000));
  CHECK(plan.tuning().tried == 1);
}

TEST_CASE("trials leave a buffer alone that the plan changes in place, through a swap") {
  const Shipped app(quick, {}, patched(R"json({
    "buffers": {"x": {"output": true}, "y": {"output": null, "scratch": true}},
    "launches": [{"for": "t", "in": "range(3)", "swap": ["x", "y"], "launches": [
      {"kernel": "twice", "args": ["x", "y", "spare", {"int": "WAY"}], "global": 16, "local": 1}]}]})json"));
  const TunedPlan plan = app.start();
  const cl::Buffer x = app.buffer(Ints(16, 3));
  plan.enqueue(app.queue(), {{"x", x()}});
  CHECK(app.read(x) == Ints(16, 24));
  CHECK(plan.tuning().config == "WAY=1");
}

TEST_CASE("threads that share a cache try each candidate once") {
  const Shipped app(wrong, {quick, past_end, unwritten});
  const TunedPlan shared = app.start();
  const TunedPlan apart = app.start();
  std::atomic<int> wrong_calls = 0;
  {
    std::vector<std::jthread> threads;
    for (const TunedPlan* plan : {&shared, &shared, &apart}) {
      threads.emplace_back([&, plan] {
        while (!plan->tuning().finished) wrong_calls += app.doubles(*plan) ? 0 : 1;
      });
    }
  }
  CHECK(wrong_calls == 0);
  CHECK(shared.tuning().description == "4 tried, of which 3 failed; it runs WAY=1");
  CHECK(apart.tuning().description == shared.tuning().description);
}

TEST_CASE("a damaged cache is tuned afresh, and one that cannot be made is refused") {
  const Shipped app(quick, {});
  CHECK(app.doubles(app.start()));
  for (const char* damage :
       {"{\"trials\": [{",
        R"({"trials": [{"config": {"WAY": 2}, "speedup": 9, "has_led": true, "failure": ""}]})"}) {
    for (const auto& file : fs::recursive_directory_iterator(app.cache.path("cache"))) {
      if (file.path().extension() == ".json") std::ofstream(file.path()) << damage;
    }
    const TunedPlan plan = app.start();
    CHECK(app.doubles(plan));
    CHECK(plan.tuning().config == "WAY=1");
  }
  std::ofstream(app.cache.path("file")) << "text";
  TunedBests bests = TunedBests::from_text(app.text);
  CHECK_THROWS_WITH_AS(bests.enable_tuning(app.cache.path("file")),
                       doctest::Contains("Not a directory"), LookUpError);
}

TEST_CASE("a device that was tuned is not tuned again") {
  Shipped app(quick, {});
  app.text = app.bests_text(source, twice, {{"WAY", 1}});
  const TunedPlan plan = app.start();
  CHECK(app.doubles(plan));
  CHECK(plan.tuning().finished);
  CHECK(fs::is_empty(app.cache.path("cache")));
}

TEST_CASE("images are copied and compared too") {
  const std::string code = R"(
    kernel void copy(read_only image2d_t in, write_only image2d_t out, int way) {
      const int2 at = (int2)(get_global_id(0), get_global_id(1));
      volatile int spin = way == 0 ? 100000 : 0;
      while (spin > 0) --spin;
      write_imagei(out, at, read_imagei(in, at) + (way == 2));
    })";
  const Shipped app(wrong, {quick}, R"json({
    "parameters": {"WAY": [0, 1, 2]},
    "buffers": {"in": {"type": "int", "image": [2, 2], "fill": "random"},
                "out": {"type": "int", "image": [2, 2], "output": true}},
    "launches": [{"kernel": "copy", "args": ["in", "out", {"int": "WAY"}], "global": [2, 2]}]})json"_json,
                    code);
  Ints pixels = {1, 2, 3, 4};
  const cl::ImageFormat format(CL_R, CL_SIGNED_INT32);
  const cl::Image2D in(app.context, CL_MEM_COPY_HOST_PTR, format, 2, 2, 0, pixels.data());
  const cl::Image2D out(app.context, CL_MEM_READ_WRITE, format, 2, 2);
  const TunedPlan plan = app.start();
  for (int call = 0; call < 2; ++call) {
    plan.enqueue(app.queue(), {{"in", in()}, {"out", out()}});
    Ints copied(4);
    app.queue.enqueueReadImage(out, CL_TRUE, {0, 0, 0}, {2, 2, 1}, 0, 0, copied.data());
    CHECK(copied == pixels);
  }
  CHECK(plan.tuning().description == "2 tried, of which 1 failed; it runs WAY=1");
}

TEST_CASE("a candidate may differ by what rounding alone can do, and by no more") {
  const std::string code = R"(
    kernel void cancel(global const float* x, global float* y, int way) {
      const int i = get_global_id(0);
      const float a = x[i], b = x[i + 64];
      volatile int spin = way == 0 ? 30000 : 0;
      while (spin > 0) --spin;
      y[i] = way == 0 ? a + b - b - a : a + b - a - b + (way == 2 ? 0.01f : 0);
    })";
  const Shipped app(wrong, {quick}, R"json({
    "parameters": {"WAY": [0, 1, 2]},
    "buffers": {"x": {"type": "float", "count": 128, "fill": [0.1, 0.9]},
                "y": {"type": "float", "count": 64, "output": true}},
    "launches": [{"kernel": "cancel", "args": ["x", "y", {"int": "WAY"}], "global": 64}]})json"_json,
                    code);
  std::vector<float> numbers(128);
  for (std::size_t at = 0; at < numbers.size(); ++at)
    numbers[at] = static_cast<float>(at + 17) / 171;
  const cl::Buffer x(app.context, CL_MEM_COPY_HOST_PTR, sizeof(float) * numbers.size(),
                     numbers.data());
  const cl::Buffer y = app.buffer(Ints(64));
  const TunedPlan plan = app.start();
  for (int call = 0; call < 2; ++call) plan.enqueue(app.queue(), {{"x", x()}, {"y", y()}});
  CHECK(plan.tuning().description == "2 tried, of which 1 failed; it runs WAY=1");
}
