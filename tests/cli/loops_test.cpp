#include "kernel_problem.hpp"

using namespace ocltune::testing;

namespace {

/// PASSES passes add 12 in all. FAULT strikes in the pass numbered AT.
constexpr const char* ping_pong = R"json({
  "sizes": {"n": 64},
  "parameters": {"FAULT": "range(4)", "PASSES": [3, 4], "AT": [0, 2]},
  "buffers": {
    "data": {"type": "int", "count": "n", "fill": "random", "output": true},
    "spare": {"type": "int", "count": "n"}},
  "launches": [{"for": "i", "in": "range(PASSES)", "swap": ["data", "spare"], "launches": [
    {"kernel": "add", "global": ["n"], "local": [1],
     "args": ["data", "spare", {"int": "12 // PASSES"}, {"int": "FAULT if i == AT else 0"}]}]}],
  "reference": [{"kernel": "add", "global": ["n"], "local": [1],
                 "args": ["data", "data", {"int": 12}, {"int": 0}]}],
  "check_sizes": [{"n": 9}]})json";

constexpr const char* halving = R"json({
  "sizes": {"n": 64},
  "parameters": {"REPORT": [1, 0, 2]},
  "buffers": {
    "from": {"type": "int", "count": "n", "fill": [0, 1000]},
    "to": {"type": "int", "count": "n"},
    "more": {"type": "int", "count": 1},
    "passes": {"type": "int", "count": "n", "fill": 0, "output": true}},
  "launches": [{"while": "more", "for": "pass_number", "swap": ["from", "to"], "launches": [
    {"kernel": "halve", "global": ["n"], "local": [1],
     "args": ["from", "to", "passes", "more", {"int": "REPORT if pass_number >= 3 else 1"}]}]}],
  "reference": [{"kernel": "count_bits", "global": ["n"], "local": [1], "args": ["from", "passes"]}]
})json";

/// The setup rotates the input, and the launch rotates it back.
constexpr const char* laid_out = R"json({
  "sizes": {"n": 64},
  "parameters": {"SHIFT": [1, 2, 3]},
  "buffers": {
    "plain": {"type": "int", "count": "n", "fill": "random"},
    "rotated": {"type": "int", "count": "n"},
    "out": {"type": "int", "count": "n", "output": true}},
  "setup": [{"kernel": "rotate_by", "global": ["n"], "local": [1],
             "args": ["plain", "rotated", {"int": "SHIFT"}]}],
  "launches": [{"kernel": "rotate_by", "global": ["n"], "local": [1],
                "args": ["rotated", "out", {"int": "n - SHIFT"}]}],
  "reference": [{"kernel": "rotate_by", "global": ["n"], "local": [1],
                 "args": ["plain", "out", {"int": 0}]}],
  "check_sizes": [{"n": 9}]})json";

const std::map<int, std::string> faults = {
    {0, "ok"}, {1, "wrong_result"}, {2, "wrong_result"}, {3, "bad_write"}};
const std::map<int, std::string> all_right = {{1, "ok"}, {2, "ok"}, {3, "ok"}};

}  // namespace

TEST_CASE(
    "a for loop with a swap is right after odd and even passes, and a broken pass is caught") {
  KernelProblem(ping_pong).check_statuses("FAULT", faults);
}

TEST_CASE("an inner loop sees the outer variable, and when chooses among passes") {
  KernelProblem problem(ping_pong);
  problem.json["parameters"] = {{"FAULT", {0, 1}}};
  problem.json["launches"] = R"json([{"for": "i", "in": [1, "1 + 1", 3, 100], "launches": [
    {"for": "j", "in": "range(i)", "when": "i < 100", "swap": ["data", "spare"], "launches": [
      {"kernel": "add", "global": ["n"], "local": [1],
       "args": ["data", "spare", {"int": 2}, {"int": "FAULT * (i == 3 and j == 1)"}]}]}]}])json"_json;
  problem.check_statuses("FAULT", {{0, "ok"}, {1, "wrong_result"}});
}

TEST_CASE("a while loop that stops early is wrong, and one that never stops times out") {
  KernelProblem(halving).check_statuses("REPORT", {{0, "wrong_result"}, {1, "ok"}, {2, "timeout"}},
                                        {"--timeout=1s"});
}

TEST_CASE("in puts a limit on a while loop") {
  KernelProblem problem(halving);
  problem.json["parameters"] = {{"REPORT", {2}}, {"MOST", {10, 9}}};
  problem.json["launches"][0]["in"] = "range(MOST)";
  problem.check_statuses("MOST", {{10, "ok"}, {9, "wrong_result"}});
}

TEST_CASE("a setup follows the parameters, at every size, and is not timed") {
  const KernelProblem problem(laid_out);
  problem.check_statuses("SHIFT", all_right);
  KernelProblem other(laid_out);
  other.json["setup"].push_back(
      R"({"kernel": "count_bits", "global": ["n"], "local": [1], "args": ["plain", "out"]})"_json);
  const nlohmann::json result = other.call({"run", "--json"}).json();
  CHECK(result["status"] == "ok");
  REQUIRE(result["launches"].size() == 1);
  CHECK(result["launches"][0]["kernel"] == "rotate_by");
}

TEST_CASE("a setup writes a scratch buffer again when its size changes") {
  KernelProblem problem(laid_out);
  problem.json["setup"][0]["args"][2]["int"] = 0;
  problem.json["launches"][0]["args"][2]["int"] = 0;
  problem.json["buffers"]["rotated"].update({{"count", "n + SHIFT"}, {"scratch", true}});
  problem.check_statuses("SHIFT", all_right);
}

TEST_CASE("a setup follows a parameter that only a helper's macro uses") {
  KernelProblem problem(laid_out);
  problem.json["parameters"]["SHIFT"] = {1, 2};
  problem.json["source"] = problem.write("layout.cl", R"(
#define OFFSET (SHIFT)
int place(int i) { return (i + OFFSET) % get_global_size(0); }
kernel void rotate_by(global const int* from, global int* to, int shift) {
  const int i = get_global_id(0);
  to[shift < 0 ? place(i) : (i + shift) % get_global_size(0)] = from[i];
})");
  problem.json["setup"][0]["args"][2]["int"] = -1;
  problem.check_statuses("SHIFT", {{1, "ok"}, {2, "ok"}});
}

TEST_CASE("a mistake in a loop is refused with its place") {
  KernelProblem problem(ping_pong);
  nlohmann::json& loop = problem.json["launches"][0];
  SUBCASE("a swap of an unknown buffer") {
    loop["swap"][1] = "spar";
    problem.check_refused({"launches[0].swap", "did you mean 'spare'"});
  }
  SUBCASE("a swap of two types") {
    problem.json["buffers"]["spare"]["type"] = "float";
    problem.check_refused({"launches[0].swap", "same type"});
  }
  SUBCASE("a count in place of a list") {
    loop["in"] = "PASSES";
    problem.check_refused({"'in' needs a list", "range()"});
  }
  SUBCASE("a variable named like a size") {
    loop["for"] = "n";
    problem.check_refused({"launches[0].for", "taken"});
  }
  SUBCASE("no end") {
    loop.erase("in");
    problem.check_refused({"launches[0]", "'for' with 'in', or 'while'"});
  }
}
