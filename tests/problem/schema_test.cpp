#include <doctest/doctest.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "ocltune/base/child.hpp"
#include "ocltune/base/files.hpp"
#include "ocltune/problem/problem_file.hpp"
#include "ocltune/space/error.hpp"
#include "support/paths.hpp"

using namespace ocltune;
using nlohmann::json;

namespace {

const std::string schema_file = testing::source_path("docs/problem.schema.json");

json read_json(const std::string& file) {
  return json::parse(read_text(file, mebibyte), nullptr, true, /*ignore_comments=*/true);
}

/// An object of each kind, in each form that it takes.
const json every_kind = R"json({
  "sizes": {"n": "2**4"},
  "parameters": {"A": {"values": [1, 2], "when": "n > 1"}, "B": ["x", "y"]},
  "buffers": {
    "in": {"type": "uchar4", "image": [4, 4], "normalized": true, "fill": {"command": ["true"]}},
    "out": {"type": "float", "count": "n", "output": true, "tolerance": {"absolute": 1},
            "compare": {"as": "unordered", "except": [0, 1]}},
    "known": {"type": "int", "count": "n", "fill": {"formula": "i"}, "expect": {"formula": "n"}},
    "spare": {"type": "float", "count": "n", "fill": [0, "n"]}},
  "launches": [{"for": "i", "in": [1, 2], "swap": [["out", "spare"]], "launches": [
    {"kernel": "k", "global": "n", "args": ["in", {"float2": [1, "i"]}, {"local": 4}, {"bytes": "b"},
      null, {"buffer": "known", "count": 1}, {"sampler": {"filter": "linear"}}, {"bytes": [0, 255]}]},
    {"read": "known", "as": "first"}]}],
  "reference": {"command": ["true", 1]}})json"_json;

/// The reader's complaint; empty if it has none.
std::string complaint(const json& problem) {
  try {
    parse_problem(
        {.origin = "problem", .json = problem.dump(), .source = "", .files = {{"b", ""}}});
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

json changed(const std::string& place, const json& value) {
  json problem = every_kind;
  problem[json::json_pointer(place)] = value;
  return problem;
}

/// A key that is near to none makes the reader list those that it knows.
std::set<std::string> known_keys(const std::string& place) {
  const std::string message = complaint(changed(place + "/zzzzzz", 1));
  const std::string lead = "choose from ";
  REQUIRE_MESSAGE(message.find(lead) != std::string::npos, message);
  std::set<std::string> keys;
  for (std::size_t at = message.find(lead) + lead.size(); at < message.size();) {
    const std::size_t end = std::min(message.find(", ", at), message.size());
    keys.insert(message.substr(at, end - at));
    at = end + 2;
  }
  return keys;
}

/// A line for each problem: "valid", or why not.
std::string validate(const json& problems) {
  const TemporaryFolder folder;
  const std::string script = R"(
import json, sys
from jsonschema import Draft202012Validator as Validator
schema, problems = (json.load(open(file)) for file in sys.argv[1:])
Validator.check_schema(schema)
for problem in problems:
    print(next((error.message for error in Validator(schema).iter_errors(problem)), "valid")))";
  const ProgramResult result = run_program(
      {"/usr/bin/python3", "-c", script, schema_file, folder.write("all.json", problems.dump())},
      "");
  REQUIRE_MESSAGE(result.wait_status == 0, result.errors);
  return result.output;
}

}  // namespace

TEST_CASE("the schema's keys are the reader's, at every level, and each is described") {
  const json schema = read_json(schema_file);
  const std::string manual = read_text(testing::source_path("docs/problem-file.md"), mebibyte);
  const std::multimap<std::string, std::string> places = {
      {"", ""},
      {"/$defs/conditional_parameter", "/parameters/A"},
      {"/$defs/buffer", "/buffers/out"},
      {"/$defs/compare", "/buffers/out/compare"},
      {"/$defs/tolerance", "/buffers/out/tolerance"},
      {"/$defs/program", "/buffers/in/fill"},
      {"/$defs/program", "/reference"},
      {"/$defs/formula", "/buffers/known/expect"},
      {"/$defs/read", "/launches/0/launches/1"},
      {"/$defs/sub_buffer", "/launches/0/launches/0/args/5"},
      {"/$defs/sampler", "/launches/0/launches/0/args/6/sampler"},
      {"/$defs/loop", "/launches/0"},
      {"/$defs/launch", "/launches/0/launches/0"}};
  for (const auto& places_of_one : places) {
    const std::string& place = places_of_one.second;
    std::set<std::string> keys;
    for (const auto& member :
         schema[json::json_pointer(places_of_one.first)]["properties"].items()) {
      INFO(place, "/", member.key());
      keys.insert(member.key());
      CHECK(member.value().contains("description"));
      CHECK(known_keys(place).contains(member.key()));
      CHECK(manual.find(member.key()) != std::string::npos);
    }
    for (const std::string& key : known_keys(place)) CHECK_MESSAGE(keys.contains(key), key);
  }
  // An argument's keys are types, which the other cases try.
  for (const auto& kind : schema["$defs"].items()) {
    if (!kind.value().contains("properties") || kind.key() == "typed_argument") continue;
    CHECK_MESSAGE(places.contains("/$defs/" + kind.key()), kind.key());
  }
}

TEST_CASE("every example, and every type, meets the schema") {
  REQUIRE(complaint(every_kind).empty());
  json problems = {every_kind, changed("/setup", every_kind["launches"])};
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(testing::source_path("examples"))) {
    if (entry.path().extension() != ".json") continue;
    // Exported results lie there too.
    const json file = read_json(entry.path());
    if (file.contains("source") || file.contains("command")) problems.push_back(file);
  }
  CHECK(problems.size() >= 9);
  json typed = json::array();
  for (int scalar = 0; scalar <= static_cast<int>(Scalar::f64); ++scalar) {
    for (const std::size_t lanes : {1, 2, 3, 4, 8, 16}) {
      typed.push_back({{ElementType{static_cast<Scalar>(scalar), lanes}.name(), 1}});
    }
  }
  problems.push_back(changed("/launches/0/launches/0/args", typed));
  CHECK(complaint(problems.back()).empty());
  std::string all_valid;
  for (std::size_t index = 0; index < problems.size(); ++index) all_valid += "valid\n";
  CHECK(validate(problems) == all_valid);
}

TEST_CASE("the schema rejects what the reader rejects") {
  const json problems = {changed("/size", 1),
                         changed("/buffers/out/type", "float5"),
                         changed("/buffers/in/count", 16),
                         changed("/buffers/out/tolerance", -1),
                         changed("/buffers/spare/fill", {1, 2, 3}),
                         changed("/launches/0/in", 8),
                         changed("/launches/0/swap", {"out", "out"}),
                         changed("/launches/0/launches/0/global", {1, 1, 1, 1}),
                         changed("/launches/0/launches/0/args/0", {{"size_t", 1}}),
                         changed("/reference/command", "true")};
  for (const json& problem : problems) CHECK_FALSE(complaint(problem).empty());
  const std::string verdicts = "\n" + validate(problems);
  CHECK(std::ranges::count(verdicts, '\n') == problems.size() + 1);
  CHECK_MESSAGE(verdicts.find("\nvalid\n") == std::string::npos, verdicts);
}
