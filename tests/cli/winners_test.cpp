#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>

#include "cli/affine_problem.hpp"
#include "cli/kernel_problem.hpp"
#include "ocltune/base/npy.hpp"

namespace ocltune::testing {
namespace {

using Statuses = std::map<int, std::string>;

/// A copy of one of the problems under tests/cli/winners, each of which a wrong kernel once won.
class Case : public Workspace {
 public:
  explicit Case(const std::string& name) {
    std::filesystem::copy(source_path("tests/cli/winners/" + name), path(""));
  }

  Outcome tune(const std::string& file, const std::string& size) const {
    return ocltune({"tune", file, "--workers=1", "--size", size});
  }

  nlohmann::json tuned(const std::string& file, const std::string& size) const {
    return result({"tune", file, "--workers=1", "--size", size});
  }

  /// What the real device shows, without Oclgrind.
  std::string status_of(const std::string& file, const std::string& config,
                        const std::string& size) const {
    return ocltune({"run", file, "--config", config, "--size", size, "--json"}).json()["status"];
  }

  void change(const std::string& file, const char* patch) const {
    nlohmann::json problem = nlohmann::json::parse(std::ifstream(path(file)), nullptr, true, true);
    problem.merge_patch(nlohmann::json::parse(patch));
    write(file, problem.dump());
  }
};

TEST_CASE("a kernel that skips a small field, or a small step, is wrong") {
  CHECK(Case("mixed_lane").status_of("p.json", "MODE=1", "n=4096") == "wrong_result");
  CHECK(Case("small_step").status_of("p.json", "MODE=1", "n=4096") == "wrong_result");
  CHECK(Case("noop_wins").status_of("k.json", "BROKEN=1", "n=4096") == "wrong_result");
}

TEST_CASE("a kernel that reads what it never wrote, or beyond its input, is wrong on the device") {
  CHECK(Case("scratch_neg").status_of("p.json", "MODE=1", "n=4096") == "wrong_result");
  CHECK(Case("stale_local").status_of("p.json", "MODE=1", "n=4096") == "wrong_result");
  const Case overread("overread");
  for (const char* file : {"int.json", "float.json"}) {
    CHECK(overread.status_of(file, "MODE=1", "n=5001") == "wrong_result");
    CHECK(overread.status_of(file, "MODE=0", "n=5001") == "ok");
  }
}

TEST_CASE("a kernel that keeps its result for the next run is timed on the whole work") {
  const Case cached("first_run");
  // Its first run would take so much longer that no load on the machine can reverse the two.
  std::string source = read_text(cached.path("k.cl"), mebibyte);
  cached.write("k.cl", source.replace(source.find("100"), 3, "2000"));
  CHECK(cached.tuned("p.json", "n=2048")["best"]["config"]["MODE"] == 0);
}

TEST_CASE("a race, or a write beyond local memory, never wins") {
  const Case race("race");
  race.change("p.json", R"({"parameters": {"ITEMS": [64]}})");
  CHECK(race.tuned("p.json", "n=65536")["best"]["config"]["MODE"] == 0);

  const Case overflow("local_overflow");
  overflow.change("p.json", R"({"parameters": {"GROUP": [256]}, "default": null,
      "reference": {"kernel": "k", "args": ["x", "y", {"int": "n"}, {"local": 16}],
                    "global": "n", "local": 4}})");
  check_says(overflow.tune("p.json", "n=4096"), 1, {"bad_write"});
}

TEST_CASE("terms that are lost in the rounding of a long sum show at a smaller size") {
  const Case sum("drop_term");
  REQUIRE(sum.status_of("p.json", "MODE=1", "n=2000000") == "ok");
  const auto result = sum.tuned("p.json", "n=2000000");
  CHECK(status_by_mode(result) == Statuses{{0, "ok"}, {1, "wrong_result"}});
  CHECK(result["best"]["config"]["MODE"] == 0);
}

TEST_CASE("an output that is infinite throughout proves nothing") {
  const Case overflowing("all_inf_reference");
  check_says(overflowing.tune("p.json", "n=64"), 2, {"'y'", "infinite", "proves nothing"});
  CHECK(overflowing.status_of("control.json", "M=1", "n=64") == "wrong_result");
}

TEST_CASE("a default that leaves unwritten what others write stops the tuning") {
  const Case partial("partial_default");
  partial.change("k.json", R"({"parameters": {"GROUP": [32, 64, 256]}})");
  check_says(partial.tune("k.json", "n=65536"), 2,
             {"the default (GROUP=64) leaves 49152 of 65536 elements of 'y' unwritten"});
  CHECK(partial.ocltune({"export"}).status == 1);
}

TEST_CASE("outputs in any order pass as unordered, and otherwise the message points to that") {
  const Case compaction("unordered_output");
  // Whether the default differs from itself, or only the reversed variant does, is up to chance.
  check_says(compaction.ocltune({"run", "p.json", "--config", "REV=1", "--size", "n=32"}), 1,
             {"\"compare\": \"unordered\""});
  compaction.change("p.json", R"({"buffers": {"y": {"compare": "unordered"}}})");
  for (const auto& trial :
       compaction.tuned("p.json", "n=8192").at("trials").get<std::vector<nlohmann::json>>()) {
    CHECK(trial["status"] == "ok");
  }

  const Case tickets("racy_default");
  tickets.change("k.json",
                 R"({"parameters": {"G": [64]}, "buffers": {"y": {"compare": "unordered"}}})");
  CHECK(tickets.tuned("k.json", "n=16384")["best"]["outputs_checked"] == true);
}

TEST_CASE("\"compare\": 0 is marked as unchecked") {
  const Case tickets("racy_default");
  tickets.change("zero.json", R"({"parameters": {"G": [64]}})");
  const Outcome outcome = tickets.tune("zero.json", "n=4096");
  check_says(outcome, 0, {"not checked"});
  CHECK_FALSE(outcome.says("against the default"));
}

TEST_CASE("one value that explains all failures is named, and --no-check goes on unchecked") {
  const Case unrelated("t1_unrelated_inputs");
  unrelated.change("t1.json", R"({"ConfigurationSpace": {"TuningParameters": [
      {"Name": "SPLIT", "Type": "uint", "Values": "[0, 1]"},
      {"Name": "G", "Type": "uint", "Values": "[32, 64]"}]}})");
  const auto unchecked = unrelated.result({"tune", "t1.json", "--workers=1", "--no-check"});
  for (const auto& trial : unchecked["trials"]) CHECK(trial["status"] == "ok");
  CHECK(unchecked["best"]["outputs_checked"] == false);
  CHECK(unchecked["best"]["checked_sizes"].empty());
  const auto check_marked = [&](std::vector<std::string> arguments, const char* mark) {
    arguments.insert(arguments.end(), {"t1.json", "--no-check"});
    check_says(unrelated.ocltune(arguments), 0, {mark});
  };
  check_marked({"best"}, "not checked");
  check_marked({"export"}, "\"outputs_checked\"");
  check_marked({"export", "--trials"}, "outputs not checked");
  check_marked({"export", "--format=t4"}, "\"outputs_checked\":false");
  REQUIRE(unrelated.ocltune({"report", "t1.json", "--no-check", "-o", "page.html"}).status == 0);
  CHECK(read_text(unrelated.path("page.html"), mebibyte).find("not checked") != std::string::npos);

  const Outcome checked = unrelated.ocltune({"tune", "t1.json", "--workers=1"});
  check_says(checked, 0, {"every trial with SPLIT=1 disagrees with the default", "--no-check"});
  CHECK_FALSE(checked.says("from the store"));
}

TEST_CASE("run -o never replaces a file that the problem reads") {
  const Case files("run_overwrite");
  const std::vector<float> ones(64, 1);
  for (const char* name : {"x.npy", "y.npy"}) {
    write_npy(files.path(name), Scalar::f32, {ones.size()},
              {reinterpret_cast<const char*>(ones.data()), ones.size() * sizeof(float)});
  }
  std::filesystem::create_directory(files.path("linked"));
  std::filesystem::create_symlink("../y.npy", files.path("linked/y.npy"));
  const std::string before = read_bytes(files.path("y.npy"), mebibyte);
  for (const char* folder : {".", "linked"}) {
    check_says(files.ocltune({"run", "p.json", "--size", "n=64", "-o", folder}), 2,
               {"y.npy, which the problem reads"});
  }
  CHECK(read_bytes(files.path("y.npy"), mebibyte) == before);
  check_says(files.ocltune({"run", "p.json", "--size", "n=64", "-o", "other"}), 1, {"is 3"});
  CHECK(std::filesystem::exists(files.path("other/y.npy")));
}

}  // namespace
}  // namespace ocltune::testing
