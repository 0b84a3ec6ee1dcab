#include <array>

#include "capture/program_workspace.hpp"
#include "ocltune/draft/capture/budget_shares.hpp"

using namespace ocltune::testing;
using nlohmann::json;
using ocltune::capture::first_budget_share;

TEST_CASE("budgets go with the roots of the times, and no problem gets too little") {
  const std::array times_ms = {900.0, 100.0, 1.0};
  CHECK(first_budget_share(times_ms, 410, 4) == doctest::Approx(300));
  CHECK(first_budget_share(times_ms, 40, 4) == doctest::Approx(30));
  CHECK(first_budget_share(times_ms, 10, 4) == doctest::Approx(10));
}

TEST_CASE("a folder is tuned within one budget, and reported on one page") {
  const ProgramWorkspace work;
  work.capture({"kernels", "plain", "counts", "required"},
               {"--no-rewrite", "--kernel", "plain", "--kernel", "counts", "--kernel", "required"});
  CHECK(work.ocltune({"report", "tuned", "-o", "page.html"}).says("tune it first"));
  const json result = work.result({"tune", "tuned", "--budget", "12"});
  REQUIRE(result["problems"].size() == 3);
  for (const json& problem : result["problems"]) {
    if (problem["file"] == "tuned/required-64.json")
      CHECK(problem["note"] == "it has no parameters");
  }
  CHECK(result["tuned_device_ms"] <= result["device_ms"]);
  CHECK(result["program_speedup"] >= 1);

  REQUIRE(work.ocltune({"export", "-o", "tuned/bests.json"}).status == 0);
  REQUIRE(work.ocltune({"report", "tuned", "-o", "page.html"}).status == 0);
  const std::string page = work.text_of("page.html");
  for (const char* words :
       {"plain-64.json", "required-64.json", "Whole program", "Winning configuration"}) {
    CHECK(page.find(words) != std::string::npos);
  }
  CHECK(page.find("bests.json") == std::string::npos);
}

TEST_CASE("one broken file does not stop the others of a folder") {
  const ProgramWorkspace work;
  CHECK(work.ocltune({"tune", "headers"}).says("holds no problem files"));
  work.write("mine/a.json", "{");
  work.write("mine/k.cl", "kernel void k(global int* out) { out[get_global_id(0)] = 1; }");
  work.write("mine/b.json", R"({"source": "k.cl", "parameters": {"G": [1, 2]},
    "buffers": {"out": {"type": "int", "count": 8, "output": true}},
    "launches": [{"kernel": "k", "args": ["out"], "global": [8], "local": ["G"]}]})");
  CHECK(work.ocltune({"tune", "mine", "--size", "n=1"}).says("not for a folder"));
  const Outcome outcome = work.ocltune({"tune", "mine"});
  CHECK(outcome.status == 2);
  CHECK(outcome.says("mine/a.json"));
  CHECK(work.result({"best", "mine/b.json"})["match"] == "exact");
}
