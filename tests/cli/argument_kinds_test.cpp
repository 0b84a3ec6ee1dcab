#include "application.hpp"
#include "kernel_problem.hpp"
#include "ocltune/runtime/compiler_options.hpp"
#include "ocltune/runtime/images.hpp"
#include "ocltune/runtime/plan_json.hpp"
#include "ocltune/tuner/library/problem_builder.hpp"

using namespace ocltune;
using namespace ocltune::testing;
using nlohmann::json;

namespace {

const char* const source = R"(
#define I get_global_id(0)
typedef float real;
typedef struct { int gain; char bias; } imageParams;
#ifndef WORDS
#define WORDS int
#endif
kernel void optional(global int* y, global const int* bias) { y[I] = I + (bias ? bias[I] : 0); }
kernel void scaled(global int* y, real by) { y[I] = I * by; }
kernel void with_struct(global int* y, imageParams p) { y[I] = I * p.gain + p.bias; }
kernel void sampled(global int* y, read_only image2d_t picture, sampler_t sampler) {
  y[I] = read_imagef(picture, sampler, (float2)(I + 1, 0.5f)).x;
}
kernel void shapes(global int* y, read_only image1d_t a, read_only image1d_array_t b,
                   read_only image2d_array_t c, read_only image3d_t d, read_only image1d_buffer_t e) {
  y[I] = read_imagei(a, (int)I).x + read_imagei(b, (int2)(I, 1)).x + read_imagei(e, (int)I).x +
         read_imagei(c, (int4)(I, 1, 2, 0)).x + read_imagei(d, (int4)(I, 0, 1, 0)).x;
}
kernel void red(global int* y, read_only image2d_t picture) {
  y[I] = round(255 * read_imagef(picture, (int2)(I, 0)).x);
}
kernel void flags(global int* y) {
  y[I] = (WORDS)-1 > 0;
#ifdef __FAST_RELAXED_MATH__
  y[I] += 10;
#endif
})";

/// A problem whose output `y` must be a formula's.
class Kinds : public Workspace {
 public:
  Kinds(const char* keys, const char* formula) : problem(json::parse(keys)) {
    write("k.cl", source);
    problem["source"] = "k.cl";
    if (!problem.contains("parameters")) problem["parameters"]["A"] = {1};
    problem["buffers"]["y"].update(
        {{"type", "int"}, {"count", 4}, {"expect", {{"formula", formula}}}});
  }

  Outcome call(std::vector<std::string> arguments = {"run"}) const {
    write("p.json", problem.dump());
    arguments.insert(arguments.begin() + 1, "p.json");
    return ocltune(arguments);
  }

  /// The tuner finds the formula's values, and so does an application.
  void check_gives(const Ints& expected) const {
    check_says(call(), 0, {"Status    ok"});
    const Application app;
    json keys = problem;
    keys.erase("source");
    const cl::Buffer y = app.buffer(Ints(4));
    app.plan(source, keys, {{"A", 1}}).enqueue(app.queue(), {{"y", y()}});
    CHECK(app.read(y) == expected);
  }

  json problem;
};

}  // namespace

TEST_CASE("a null buffer and a global offset") {
  Kinds(R"({"buffers": {"y": {"fill": 0}},
            "launches": {"kernel": "optional", "args": ["y", null], "global": 2, "offset": 2}})",
        "i * (i > 1)")
      .check_gives({0, 0, 2, 3});
}

TEST_CASE("a sub-buffer, and one buffer passed twice") {
  Kinds kinds(R"({"buffers": {"pool": {"type": "int", "count": 2048, "fill": {"formula": "i"}}},
    "launches": [
      {"kernel": "optional", "args": ["y", {"buffer": "pool", "offset": 1024}], "global": 4},
      {"kernel": "optional", "args": ["y", "y"], "global": 4}]})",
              "1024 + 3 * i");
  kinds.check_gives({1024, 1027, 1030, 1033});
  json& part = kinds.problem["launches"][0]["args"][1];
  part["count"] = 1025;
  CHECK(kinds.call().says("ends beyond the 2048 elements of 'pool'"));
  part = {{"buffer", "pool"}, {"offset", 1}};
  CHECK(kinds.call().says("alignment"));
}

TEST_CASE("a struct is given as bytes, whatever its name") {
  Kinds kinds(R"({"launches": {"kernel": "with_struct", "global": 4,
                               "args": ["y", {"bytes": [3, 0, 0, 0, 255, 0, 0, 0]}]}})",
              "3 * i - 1");
  kinds.check_gives({-1, 2, 5, 8});
  kinds.problem["launches"]["args"][1]["bytes"] = {3, 0, 0, 0, 255};
  check_says(kinds.call(), 2, {"holds 5 bytes", "takes 8"});
  kinds.problem["launches"]["args"][1]["bytes"] = {256};
  check_says(kinds.call(), 2, {"from 0 to 255"});
}

TEST_CASE("a scalar must be of the type behind a typedef") {
  Kinds kinds(R"({"launches": {"kernel": "scaled", "args": ["y", {"float": 2}], "global": 4}})",
              "2 * i");
  check_says(kinds.call(), 0, {"Status    ok"});
  kinds.problem["launches"]["args"][1] = {{"int", 2}};
  check_says(kinds.call(), 2, {"given as int", "real, which is float"});
}

TEST_CASE("a sampler is an argument") {
  Kinds kinds(R"({
    "buffers": {"picture": {"type": "float", "image": [4, 1], "fill": {"formula": "10 * i"}}},
    "launches": {"kernel": "sampled", "global": 4, "args": ["y", "picture",
      {"sampler": {"addressing": "clamp_to_edge", "filter": "linear"}}]}})",
              "min(10 * i + 5, 30)");
  kinds.check_gives({5, 15, 25, 30});
  kinds.problem["launches"]["args"][2] = {{"long", 0}};
  check_says(kinds.call(), 2, {"sampler_t", "give a sampler"});
}

TEST_CASE("images have one to three dimensions, and layers") {
  Kinds kinds(
      R"({"launches": {"kernel": "shapes", "args": ["y", "a", "b", "c", "d", "e"], "global": 4},
    "buffers": {"a": {"image": [4]}, "b": {"image": [4], "layers": 2},
                "c": {"image": [4, 2], "layers": 3}, "d": {"image": [4, 3, 2]},
                "e": {"image": [4], "image_buffer": true}}})",
      "5 * i + 4 + 20 + 12");
  for (const char* name : {"a", "b", "c", "d", "e"}) {
    kinds.problem["buffers"][name].update({{"type", "int"}, {"fill", {{"formula", "i"}}}});
  }
  kinds.check_gives({36, 41, 46, 51});
  kinds.problem["launches"]["args"][4] = "c";
  check_says(kinds.call(), 2, {"image3d_t", "image2d_array_t"});
}

TEST_CASE("an image has any order of channels") {
  Kinds kinds(R"({"launches": {"kernel": "red", "args": ["y", "picture"], "global": 4},
    "buffers": {"picture": {"type": "uchar4", "image": [4, 1], "normalized": true,
                            "channel_order": "BGRA", "fill": {"formula": "i"}}}})",
              "4 * i + 2");
  kinds.check_gives({2, 6, 10, 14});
  kinds.problem["buffers"]["picture"]["channel_order"] = "RA";
  check_says(kinds.call(), 2, {"buffers.picture", "2 lanes"});
  for (const cl_image_format format : {cl_image_format{CL_BGRA, CL_UNORM_INT8},
                                       {CL_RG, CL_HALF_FLOAT},
                                       {CL_RGB, CL_UNORM_SHORT_565}}) {
    const ImageSpec spec = image_spec_for(format).value();
    CHECK(image_format(spec.type, spec.pixels).image_channel_order == format.image_channel_order);
    CHECK(image_format(spec.type, spec.pixels).image_channel_data_type ==
          format.image_channel_data_type);
  }
}

TEST_CASE("a number that is read back serves later launches") {
  Kinds kinds(
      R"({"buffers": {"y": {"fill": 0}, "counts": {"type": "int", "count": 4, "scratch": true}},
    "launches": [{"kernel": "optional", "args": ["counts", null], "global": 4},
                 {"read": "counts", "index": 3, "as": "found"},
                 {"kernel": "scaled", "args": ["y", {"float": "found"}], "global": "found"}]})",
      "3 * i * (i < 3)");
  kinds.check_gives({0, 3, 6, 0});
  std::swap(kinds.problem["launches"][1], kinds.problem["launches"][2]);
  check_says(kinds.call(), 2, {"launches[1]", "'found'"});
}

TEST_CASE("options take parameters, and items with spaces") {
  const Kinds kinds(R"({"parameters": {"MATH": ["", "-cl-mad-enable -cl-fast-relaxed-math"]},
    "options": ["{MATH}", "-DWORDS=unsigned int", "-I", "my headers"],
    "launches": {"kernel": "flags", "args": "y", "global": 4}})",
                    "11");
  kinds.write("my headers/extra.h", "");
  kinds.write("k.cl", std::string("#include \"extra.h\"\n") + source);
  CHECK(kinds.call().says("is 1, expected 11"));
  check_says(kinds.call({"tune", "--workers=1"}), 0, {});
  check_says(kinds.call({"export", "-o", "bests.json"}), 0, {});
  check_says(kinds.call({"best", "--bests", "bests.json", "--format=defines"}), 0,
             {"-cl-mad-enable -cl-fast-relaxed-math"});
  CHECK(joined_options({"-DA=1 -DB=2", "-D C=3", "-I\"a b\"", "-Ic d"}) ==
        "-DA=1 -DB=2 -D C=3 -I\"a b\" -I \"c d\"");
  CHECK(filled_options("{A} {{A}} {1,2} {{A}", {{"A", 7}}) == "7 {A} {1,2} {7");
}

TEST_CASE("a problem in C++ states the same kinds") {
  ProblemBuilder builder("p", source);
  const auto y = builder.output<int>("y", 4);
  const std::array<char, 2> fields = {1, -1};
  builder.launch(
      {.kernel = "optional",
       .args = {null_buffer(), sub_buffer(y, 1, Term(2)),
                struct_bytes(std::as_bytes(std::span(fields))), image_sampler({.is_linear = true})},
       .global = {4},
       .offset = {2}});
  const Json launch = Json(builder.build().plan)["launches"][0];
  CHECK(launch["offset"] == Json::array({2}));
  CHECK(launch["args"] == parse_json(R"([null, {"buffer": "y", "offset": 1, "count": 2},
    {"bytes": [1, 255]},
    {"sampler": {"normalized": false, "addressing": "clamp", "filter": "linear"}}])"));
}

TEST_CASE("launches of one kernel are numbered in the order of the file") {
  const Kinds kinds(R"({"launches": [{"kernel": "flags", "args": "y", "global": 4},
    {"for": "p", "in": [0], "launches": {"kernel": "flags", "args": "y", "global": 4}}]})",
                    "0");
  const std::string output = kinds.call().output;
  CHECK(output.find("flags\n") < output.find("flags #2\n"));
}

TEST_CASE("best gives the launches, unless loops make them too many") {
  Kinds kinds(R"json({"launches": {"for": "i", "in": "range(2)", "launches": {
    "for": "j", "in": "range(1)", "launches": {
      "kernel": "scaled", "args": ["y", {"float": "i"}], "global": 4}}}})json",
              "i");
  const json launches = kinds.call({"best", "--json"}).json()["launches"];
  REQUIRE(launches.size() == 2);
  CHECK(launches[1]["args"] == R"(["y", {"float": 1}])"_json);
  CHECK(launches[1]["global"] == json::array({4}));
  kinds.problem["launches"]["in"] = kinds.problem["launches"]["launches"]["in"] = "range(100000)";
  const json nested = kinds.call({"best", "--json"}).json();
  CHECK(nested["launches"].is_null());
  CHECK(nested["needs_enqueue"].is_string());
}
