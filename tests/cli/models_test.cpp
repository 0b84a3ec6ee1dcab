#include <doctest/doctest.h>

#include <set>

#include "ocltune/base/files.hpp"
#include "ocltune/runtime/hash.hpp"
#include "support/paths.hpp"
#include "support/run_ocltune.hpp"

using namespace ocltune;
using namespace ocltune::testing;
using nlohmann::json;

namespace {

const std::string fixture = source_path("tests/fixtures/model-v1.model");

double true_ms(int tile, const std::string& kind, double n) {
  return n / 100 * (1 + 8.0 / tile) * (kind == "fast" ? 1 : 3);
}

/// Every tile but 12 has been tried in the fast kind, and the largest fails.
std::string recording() {
  std::string text = "TILE,KIND,n,status,time_ms\n";
  for (const int tile : {1, 2, 4, 8, 12, 16, 64}) {
    for (const std::string kind : {"fast", "slow"}) {
      for (const int n : {100, 200}) {
        if (tile == 12 && kind == "fast") continue;
        text += std::to_string(tile) + "," + kind + "," + std::to_string(n) +
                (tile == 64 ? ",launch_error," : ",ok," + std::to_string(true_ms(tile, kind, n))) +
                "\n";
      }
    }
  }
  return text;
}

std::string fitted(const Workspace& folder) {
  folder.result(
      {"fit", folder.write("r.csv", recording()), "--sizes", "n", "-o", folder.path("m")});
  return folder.path("m");
}

void check_refused(const Outcome& outcome, std::string_view words) {
  CAPTURE(outcome.errors);
  CHECK(outcome.status == 2);
  CHECK(outcome.says(words));
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace

TEST_CASE("predict prints the points in their order, however the file was saved") {
  const Workspace folder;
  const std::string model = fitted(folder);
  const std::string points =
      folder.write("p.csv", "note,n,KIND,TILE\nb,800,slow,4\na,150.5,fast,12\n");
  const Outcome clean = folder.ocltune({"predict", model, points});
  CHECK(clean.output.starts_with("note,n,KIND,TILE,predicted_ms,low_ms,high_ms\nb,800,slow,4,"));
  CHECK(clean.says("\na,150.5,fast,12,"));
  const std::string saved = folder.write(
      "q.csv", "\xEF\xBB\xBFPoints\r\nnote;N;kind;tile\r\nb;800;slow;4\r\n\r\na;150,5;fast;12\r\n");
  CHECK(folder.ocltune({"predict", model, saved}).output == clean.output);
  CHECK(folder.ocltune({"predict", model, folder.write("again.csv", clean.output)}).output ==
        clean.output);

  const json rows = folder.result({"predict", model, points})["predictions"];
  CHECK(rows[0]["predicted_ms"].get<double>() ==
        doctest::Approx(true_ms(4, "slow", 800)).epsilon(0.1));
  CHECK(std::abs(rows[1]["predicted_ms"].get<double>() / true_ms(12, "fast", 150.5) - 1) < 0.2);
  CHECK(rows[1]["low_ms"] < rows[1]["predicted_ms"]);
  CHECK(rows[1]["high_ms"] > rows[1]["predicted_ms"]);
}

TEST_CASE("predict never guesses what a point means") {
  const Workspace folder;
  const std::string model = fitted(folder);
  const auto predict = [&](const std::string& text) {
    return folder.ocltune({"predict", model, folder.write("p.csv", text)});
  };
  check_refused(predict("TILE,KIND,n\n3,fast,100\n"), "unknown value '3'");
  check_refused(predict("TILE,n\n4,100\n"), "no column 'KIND'");
  check_refused(predict("TILE,KIND\n4,fast\n"), "no column 'n'");
  CHECK(folder.ocltune({"predict", model, folder.path("p.csv"), "--size", "n=50"}).status == 0);
  check_refused(predict("TILE,KIND,n\n4,fast,0\n"), "above zero");
  check_refused(folder.ocltune({"predict", model}), "either POINTS or --top");
  check_refused(folder.ocltune({"predict", model, "--top", "1"}), "--size n=");
  check_refused(folder.ocltune({"fit", folder.path("r.csv"), "--sizes", "KIND"}), "above zero");
  check_refused(folder.ocltune({"fit", folder.path("r.csv"), "-o", folder.path("r.csv")}),
                "replace");
  const json top =
      folder.result({"predict", model, "--top", "5", "--size", "n=200"})["predictions"];
  REQUIRE(top.size() == 1);
  CHECK(top[0]["config"] == json{{"KIND", "fast"}, {"TILE", 12}});
}

TEST_CASE("a model of version 1 still gives its predictions") {
  const Workspace folder;
  const json rows = folder.result(
      {"predict", fixture, folder.write("p.csv", "TILE,KIND,n\n12,fast,400\n")})["predictions"];
  CHECK(rows[0]["predicted_ms"].get<double>() == doctest::Approx(7.66209).epsilon(1e-3));
  CHECK(rows[0]["high_ms"].get<double>() == doctest::Approx(10.2133).epsilon(1e-3));
}

TEST_CASE("a model of version 2 still gives its predictions") {
  const Workspace folder;
  const json rows = folder.result({"predict", source_path("tests/fixtures/model-v2.model"),
                                   folder.write("p.csv", "TILE\n4\n")})["predictions"];
  CHECK(rows[0]["predicted_ms"].get<double>() == doctest::Approx(2.01132).epsilon(1e-3));
}

TEST_CASE("a damaged, foreign or newer model is refused") {
  const Workspace folder;
  const std::string text = read_text(fixture, mebibyte);
  const auto use = [&](const std::string& content) {
    return folder.ocltune({"predict", folder.write("m", content), "--top", "1", "--size", "n=1"});
  };
  check_refused(use(replaced(text, "\"version\":1", "\"version\":3")), "use a newer ocltune");
  check_refused(use(text.substr(0, text.size() / 2)), "damaged");
  check_refused(use(replaced(text, "\"offset\":0", "\"offset\":1")), "damaged");
  check_refused(use(""), "not a model");
  check_refused(use(recording()), "not a model");

  // Nor does a right checksum make the content trusted.
  const std::size_t start = text.find('\n') + 1;
  const std::string body = text.substr(start, text.size() - start - 1);
  for (const auto& [from, to] :
       {std::pair("\"trees\":[\"", "\"trees\":[\"999<1 2 "),
        std::pair("\"trees\":[\"", "\"trees\":[\"0<1 \",\""),
        std::pair("\"weights\":[", "\"weights\":[1,"), std::pair("\"rows\":[", "\"rows\":[[],")}) {
    const std::string changed = replaced(body, from, to);
    check_refused(
        use(replaced(text.substr(0, start), content_hash(body), content_hash(changed)) + changed),
        "damaged");
  }
}

TEST_CASE("explain ranks the parameters, and finds the failures") {
  const Workspace folder;
  const std::string file = folder.write("r.csv", recording());
  const json found = folder.result({"explain", file});
  CHECK(found["parameters"].size() == 3);
  CHECK(found["parameters"][2]["name"] == "n");
  CHECK(folder.ocltune({"explain", file}).says("TILE = 64: 4 of 4 fail, mostly as launch_error"));

  const std::string failed = folder.write("f.csv", "A,status,time_ms\n1,crash,\n2,crash,\n");
  const Outcome nothing = folder.ocltune({"explain", failed});
  CHECK(nothing.status == 1);
  CHECK(nothing.says("2 of 2 fail"));
  CHECK(folder.ocltune({"fit", failed, "-o", folder.path("m")}).status == 1);
  CHECK_FALSE(std::filesystem::exists(folder.path("m")));
}

TEST_CASE("stored trials at several sizes make one model, until the problem changes") {
  const Workspace folder;
  folder.write("data", "1");
  const std::string problem = folder.write("p.json", R"json({
    "sizes": {"n": 10}, "parameters": {"A": "list(range(1, 13))", "B": "list(range(1, 9))"},
    "defines": {"T": "n * n * (1 + 4 / A) * (1 + 2 / B)"}, "constraints": ["A + B <= 14"],
    "command": ["echo", "{T}"], "depends": ["data"]})json");
  check_refused(folder.ocltune({"fit", problem}), "no trials");
  check_refused(folder.ocltune({"tune", problem, "--target-error", "5%"}), "--goal model");
  const json tuned = folder.result({"tune", problem, "--goal", "model", "--target-error", "5%"});
  CHECK(tuned["model_error"] <= 0.05);
  CHECK(tuned["trials"].size() < 60);
  folder.result({"tune", problem, "--size", "n=20", "--budget", "10"});
  const json fit = folder.result({"fit", problem, "-o", folder.path("m")});
  CHECK(fit["rows"] == tuned["trials"].size() + 10);
  CHECK(fit["size_exponents"]["n"].get<double>() == doctest::Approx(2).epsilon(0.03));

  std::set<json> configs;
  for (const json& trial : tuned["trials"]) configs.insert(trial["config"]);
  const json top = folder.result({"predict", folder.path("m"), "--top", "999"});
  for (const json& row : top["predictions"]) {
    CHECK(configs.insert(row["config"]).second);
    CHECK(row["config"]["A"].get<int>() + row["config"]["B"].get<int>() <= 14);
  }
  CHECK(configs.size() == folder.result({"space", problem})["valid"]);

  folder.write("data", "2");
  check_refused(folder.ocltune({"fit", problem}), "no trials");
}

TEST_CASE("a model of the GPU designs' energy finds better ones than its sample") {
  const Workspace folder;
  const std::string problem = example("gpu_design/gpu_design.json");
  const std::string energy = "time_ms * power_w";
  const json space = folder.result({"space", problem});
  CHECK(space["parameters"].size() == 22);
  CHECK(space["valid"] > 0x1p64);
  const json tuned = folder.result(
      {"tune", problem, "--strategy", "random", "--budget", "150", "--objective", energy});
  CHECK(folder.result({"fit", problem, "--objective", energy, "-o",
                       folder.path("m")})["objective"] == energy);
  const json top = folder.result({"predict", folder.path("m"), "--top", "3"})["predictions"];
  REQUIRE(top.size() == 3);
  std::vector<std::string> run = {"run", problem};
  for (const auto& [name, value] : top[0]["config"].items()) {
    run.insert(run.end(), {"--config", name + "=" + value.dump()});
  }
  const auto energy_of = [](const json& trial) {
    return trial.at("metrics").at("time_ms").get<double>() *
           trial["metrics"]["power_w"].get<double>();
  };
  CHECK(energy_of(folder.result(run)) < energy_of(tuned["best"]));
}
