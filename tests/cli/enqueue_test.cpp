#include <atomic>
#include <thread>

#include "application.hpp"
#include "ocltune/runtime/launch_list.hpp"

using namespace ocltune;
using namespace ocltune::testing;
using nlohmann::json;

namespace {

// No parameter reaches the source, so that it is built only once.
const std::string source = R"(
#define I get_global_id(0)
kernel void advance(global const int* from, global int* to, int by) { to[I] = from[I] + by; }
kernel void pack(global const int* x, global int* packed, int shift) { packed[I] = x[I] << shift; }
kernel void add(global const int* packed, global int* sum, int shift) {
  atomic_add(sum, packed[I] >> shift);
}
kernel void invent(global int* x) { x[I] = 1000; }
kernel void shift_left(global int* x, int shift) { x[I] <<= shift; }
kernel void halve(global int* x, global int* more) { if ((x[I] /= 2) > 1) *more = 1; }
kernel void optional(global int* y, global const int* bias, int by) { y[I] = bias ? bias[I] : by; })";

const json swapping = R"json({
  "parameters": {"FUSE": [1, 4]},
  "buffers": {"a": {"type": "int", "count": 4, "fill": 0, "output": true},
              "b": {"type": "int", "count": 4}},
  "launches": [{"for": "t", "in": "range(0, 12, FUSE)", "swap": ["a", "b"], "launches": [
    {"kernel": "advance", "args": ["a", "b", {"int": "FUSE"}], "global": 4}]}]})json"_json;

const json packing = R"json({
  "parameters": {"SHIFT": [1, 2]},
  "buffers": {"x": {"type": "int", "count": 4, "fill": "random"},
              "packed": {"type": "int", "count": 4, "scratch": true},
              "sum": {"type": "int", "count": 1, "scratch": true, "fill": 0},
              "y": {"type": "int", "count": 1, "output": true}},
  "setup": [{"kernel": "pack", "args": ["x", "packed", {"int": "SHIFT"}], "global": 4}],
  "launches": [{"kernel": "add", "args": ["packed", "sum", {"int": "SHIFT"}], "global": 4},
               {"kernel": "advance", "args": ["sum", "y", {"int": 0}], "global": 1}]})json"_json;

/// The result shows which configuration ran.
const json marking = R"json({
  "parameters": {"BY": [1, 2]},
  "buffers": {"x": {"type": "int", "count": 4, "fill": "random"},
              "y": {"type": "int", "count": 4, "output": true}},
  "launches": [{"kernel": "advance", "args": ["x", "y", {"int": "BY"}], "global": 4}]})json"_json;

json patched(json keys, const char* patch) {
  keys.merge_patch(json::parse(patch));
  return keys;
}

std::string refusal(const TunedPlan& plan, const cl::CommandQueue& queue,
                    std::initializer_list<ocltune_buffer> buffers) {
  try {
    plan.enqueue(queue(), buffers);
  } catch (const LookUpError& error) {
    CHECK(error.status() == OCLTUNE_BAD_ARGUMENT);
    return error.what();
  }
  return "";
}

bool says(const std::string& message, const char* words) {
  return message.find(words) != std::string::npos;
}

std::string why_unlisted(const json& keys, const Config& config) {
  const Plan plan = parse_problem({.origin = "p", .json = keys.dump(), .source = source}).plan;
  return list_launches(plan, config).needs_enqueue;
}

}  // namespace

TEST_CASE("an output ends in its own buffer after any number of swaps") {
  const Application app;
  for (const int fuse : {1, 4}) {
    const cl::Buffer a = app.buffer({0, 1, 2, 3, 99});
    const TunedPlan plan = app.plan(source, swapping, {{"FUSE", fuse}});
    plan.enqueue(app.queue(), {{"a", a()}});
    CHECK(app.read(a) == Ints{12, 13, 14, 15, 99});
    CHECK((plan.needs_enqueue() != nullptr) == (fuse == 4));
  }
  const cl::Buffer a = app.buffer(Ints(4));
  const cl::Buffer b = app.buffer(Ints(4));
  app.plan(source, patched(swapping, R"({"buffers": {"b": {"output": true}}})"), {{"FUSE", 4}})
      .enqueue(app.queue(), {{"a", a()}, {"b", b()}});
  CHECK(app.read(a) == Ints(4, 12));
  CHECK(app.read(b) == Ints(4, 8));
}

TEST_CASE("each call fills the scratch and runs the setup on the application's data") {
  const Application app;
  const cl::Buffer y = app.buffer({777});
  for (const char* fill : {"0", R"({"formula": "0 * i"})"}) {
    json keys = packing;
    keys["buffers"]["sum"]["fill"] = json::parse(fill);
    const TunedPlan plan = app.plan(source, keys, {{"SHIFT", 2}});
    for (const int each : {1, 5}) {
      const cl::Buffer x = app.buffer(Ints(4, each));
      plan.enqueue(app.queue(), {{"x", x()}, {"y", y()}});
      CHECK(app.read(y) == Ints{4 * each});
    }
  }
}

TEST_CASE("the setup never writes the application's buffers") {
  const Application app;
  const cl::Buffer x = app.buffer({1, 2, 3, 4});
  const cl::Buffer y = app.buffer({0});
  json keys = packing;
  SUBCASE("data that it would make up") {
    keys["buffers"]["x"].erase("fill");
    keys["setup"].insert(keys["setup"].begin(),
                         R"({"kernel": "invent", "args": "x", "global": 4})"_json);
    const TunedPlan plan = app.plan(source, keys, {{"SHIFT", 2}});
    for (int call = 0; call < 2; ++call) {
      plan.enqueue(app.queue(), {{"y", y()}});
      CHECK(app.read(y) == Ints{4000});
    }
  }
  SUBCASE("an input that it rearranges in place for the winner") {
    keys["setup"] =
        R"([{"kernel": "shift_left", "args": ["x", {"int": "SHIFT"}], "global": 4}])"_json;
    keys["launches"][0]["args"][0] = "x";
  }
  app.plan(source, keys, {{"SHIFT", 2}}).enqueue(app.queue(), {{"x", x()}, {"y", y()}});
  CHECK(app.read(y) == Ints{10});
  CHECK(app.read(x) == Ints{1, 2, 3, 4});
}

TEST_CASE("a loop runs while its flag is set, and a number that is read sizes a launch") {
  const json keys = R"json({
    "parameters": {"A": [1]},
    "buffers": {"x": {"type": "int", "count": 1, "fill": "random", "output": true},
                "more": {"type": "int", "count": 1},
                "y": {"type": "int", "count": 4, "fill": 0, "output": true}},
    "launches": [{"while": "more", "for": "pass", "launches": [
      {"kernel": "halve", "args": ["x", "more"], "global": 1},
      {"read": "x", "as": "left"},
      {"kernel": "optional", "args": ["y", null, {"int": "pass"}], "global": "min(left, 4)"}]}]
    })json"_json;
  const Application app;
  const cl::Buffer x = app.buffer({13});
  const cl::Buffer y = app.buffer(Ints(4, -1));
  app.plan(source, keys, {{"A", 1}}).enqueue(app.queue(), {{"x", x()}, {"y", y()}});
  CHECK(app.read(y) == Ints{2, 1, 1, 0});
}

TEST_CASE("buffers that share memory get the default") {
  const Application app;
  const TunedPlan plan = app.plan(source, marking, {{"BY", 2}});
  cl::Buffer whole = app.buffer(Ints(2048));
  const auto part = [&](std::size_t offset) {
    const cl_buffer_region region{offset, 16};
    return whole.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  plan.enqueue(app.queue(), {{"x", whole()}, {"y", whole()}});
  CHECK(app.read(whole)[0] == 1);
  plan.enqueue(app.queue(), {{"x", whole()}, {"y", part(0)()}});
  CHECK(app.read(whole)[0] == 2);
  plan.enqueue(app.queue(), {{"x", part(0)()}, {"y", part(4096)()}});
  CHECK(app.read(whole)[1024] == 4);
}

TEST_CASE("a bad buffer is named, and nothing runs") {
  const Application app;
  const Application other;
  const TunedPlan plan = app.plan(source, marking, {{"BY", 2}});
  const cl::Buffer x = app.buffer(Ints(4));
  const cl::Buffer y = app.buffer(Ints(4));
  const cl::Buffer locked(app.context, CL_MEM_READ_ONLY, 16);
  const auto with = [&](const char* name, const cl::Memory& memory) {
    return refusal(plan, app.queue, {{"x", x()}, {name, memory()}});
  };
  CHECK(says(refusal(plan, app.queue, {{"y", y()}}), "'x' is missing"));
  CHECK(says(refusal(plan, app.queue, {{"x", x()}}), "'y' is missing"));
  CHECK(says(with("z", y), "unknown buffer 'z'"));
  CHECK(says(with("x", y), "'x' is given twice"));
  CHECK(says(with(nullptr, y), "name is null"));
  CHECK(says(with("y", cl::Buffer()), "'y' is null"));
  CHECK(says(with("y", app.buffer(Ints(3))), "holds 12 bytes, and the plan needs 16"));
  CHECK(says(with("y", other.buffer(Ints(4))), "another context"));
  CHECK(says(with("y", locked), "CL_MEM_READ_ONLY"));
  CHECK(says(with("y", cl::Image2D(app.context, 0, {CL_RGBA, CL_FLOAT}, 4, 4)), "is an image"));
  CHECK(says(refusal(plan, cl::CommandQueue(), {}), "queue is null"));
  CHECK(app.read(y) == Ints(4));
}

TEST_CASE("a source that does not build gives the compiler's log") {
  const Application app;
  const TunedPlan plan = app.plan("kernel void advance() { misspelt; }", marking, {{"BY", 2}});
  const cl::Buffer x = app.buffer(Ints(4));
  const cl::Buffer y = app.buffer(Ints(4));
  const std::vector<ocltune_buffer> buffers = {{"x", x()}, {"y", y()}};
  cl_event done = nullptr;
  CHECK(ocltune_enqueue(plan.get(), app.queue(), buffers.data(), 2, &done) == OCLTUNE_BUILD_FAILED);
  CHECK(says(ocltune_last_error(), "misspelt"));
  CHECK(done == nullptr);
}

TEST_CASE("threads share a plan, on one queue or in contexts of their own, in or out of order") {
  const Application shared;
  const TunedPlan plan = shared.plan(source, packing, {{"SHIFT", 2}});
  Application unordered;
  unordered.queue = cl::CommandQueue(unordered.context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  std::atomic<int> wrong = 0;
  const auto work = [&](const Application* app, int first) {
    for (int each = first; each < first + 50; ++each) {
      const cl::Buffer x = app->buffer(Ints(4));
      const cl::Buffer y = app->buffer({0});
      app->queue.enqueueFillBuffer(x, each, 0, 16);
      cl::Event done;
      plan.enqueue(app->queue(), {{"x", x()}, {"y", y()}}, &done());
      done.wait();
      if (app->read(y) != Ints{4 * each}) ++wrong;
    }
  };
  {
    const std::jthread one(work, &shared, 0), two(work, &shared, 100), three(work, &unordered, 200);
  }
  CHECK(wrong == 0);
}

TEST_CASE("the list of launches holds the setup of the scratch buffers") {
  const Application app;
  const json keys = patched(packing, R"({"buffers": {"sum": {"scratch": null, "output": true}}})");
  const TunedPlan plan = app.plan(source, keys, {{"SHIFT", 2}});
  CHECK(plan.needs_enqueue() == nullptr);
  REQUIRE(plan.launches().size() == 3);
  CHECK(plan.launches()[0].kernel == std::string("pack"));
}

TEST_CASE("a list starts swapped buffers without content the other way round") {
  json keys = patched(swapping, R"({"buffers": {"a": {"fill": null}}})");
  keys["launches"].insert(keys["launches"].begin(),
                          R"({"kernel": "invent", "args": "a", "global": 4})"_json);
  const TunedPlan plan = Application().plan(source, keys, {{"FUSE", 4}});
  REQUIRE(plan.launches().size() == 4);
  CHECK(plan.launches().front().arguments[0].name == std::string("b"));
  CHECK(plan.launches().back().arguments[1].name == std::string("a"));
}

TEST_CASE("a list that alone would be wrong cannot be launched") {
  const Application app;
  const TunedPlan plan = app.plan(source, packing, {{"SHIFT", 2}});
  CHECK(says(plan.needs_enqueue(), "'sum' is filled"));
  REQUIRE(plan.launches().size() == 1);
  CHECK(says(plan.launches()[0].kernel, "needs ocltune_enqueue"));

  const Config config = {{"BY", 1}, {"FUSE", 1}, {"SHIFT", 1}};
  const auto launching = [&](const char* launch) {
    json keys = marking;
    keys["launches"] = json::parse(launch);
    return why_unlisted(keys, config);
  };
  CHECK(says(launching(R"({"kernel": "k", "global": 1, "offset": 1})"), "offset"));
  CHECK(says(launching(R"({"kernel": "k", "global": 1, "args": {"sampler": {}}})"), "sampler"));
  CHECK(says(launching(R"({"kernel": "k", "global": 1, "args": {"buffer": "x", "count": 1}})"),
             "sub-buffer"));
  CHECK(says(launching(R"({"read": "x", "as": "v"})"), "read back"));
  CHECK(says(launching(R"({"while": "y", "for": "i", "launches": {"kernel": "k", "global": "i"}})"),
             "differ"));
  CHECK(launching(R"({"while": "y", "launches": {"kernel": "k", "global": 1}})").empty());
  CHECK(
      says(why_unlisted(patched(packing, R"({"buffers": {"packed": {"scratch": null}}})"), config),
           "prepares 'packed'"));
}

TEST_CASE("a plan of version 1 runs if all its buffers are passed") {
  const Application app;
  json file = json::parse(app.bests_text(source, swapping, {{"FUSE", 4}}));
  file["problems"][0]["plan"].erase("buffers");
  file["problems"][0]["plan"]["scratch_counts"] = {{"b", 4}};
  const TunedPlan plan = TunedBests::from_text(file.dump()).look_up("p", source, app.device.id, {});
  const cl::Buffer a = app.buffer(Ints(4));
  const cl::Buffer b = app.buffer(Ints(4));
  CHECK(says(refusal(plan, app.queue, {{"a", a()}}), "version 1"));
  plan.enqueue(app.queue(), {{"a", a()}, {"b", b()}});
  CHECK(app.read(a) == Ints(4, 12));
}
