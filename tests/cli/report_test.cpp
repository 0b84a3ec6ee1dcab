#include "cli/kernel_problem.hpp"
#include "cli/report_page.hpp"
#include "ocltune/base/child.hpp"
#include "ocltune/device/devices.hpp"
#include "ocltune/kernels/built_in.hpp"
#include "ocltune/store/store.hpp"
#include "support/paths.hpp"

using namespace ocltune;
using namespace ocltune::testing;

namespace {

/// Pastes a line into a shell, in another folder than the report's.
nlohmann::json paste(const std::string& line) {
  INFO(line);
  const ProgramResult result = run_program(
      {"sh", "-c", "ocltune() { \"$0\" \"$@\"; }; " + line + " --json", build_path("ocltune")},
      "/");
  INFO(result.errors);
  return nlohmann::json::parse(result.output);
}

/// WAY=2 is wrong only at n=512, and WAY=3 does not compile.
std::string write_kernel_problem(const Workspace& folder) {
  folder.write("fill.cl", R"(
    #if WAY == 3
    #error </pre><script>alert("log")</script>
    #endif
    kernel void fill(global float* out, int n) {
      out[get_global_id(0)] = 1 + (WAY == 2 && n == 512);
    })");
  const std::string name = "it's \"a\" $problem \xE9.json";
  folder.write(name, R"({
    "name": "fill", "source": "fill.cl", "sizes": {"n": 1024},
    "parameters": {"WAY": [1, 2, 3]}, "default": {"WAY": 1},
    "buffers": {"out": {"type": "float", "count": "n", "output": true, "expect": {"formula": "1"}}},
    "launches": [{"kernel": "fill", "args": ["out", {"int": "n"}], "global": ["n"], "local": [8]}],
    "flops": "n", "bytes": "4 * n"})");
  return name;
}

void write_command_problem(const Workspace& folder, const std::string& script) {
  folder.write("cost.sh", script);
  folder.write("cost.json", R"({
    "name": "cost", "sizes": {"n": 3}, "parameters": {"X": [8, 7, 6, 5, 4, 3, 2, 1]},
    "default": {"X": 8}, "command": ["sh", "cost.sh", "{X}", "{n}", "two words"]})");
}

}  // namespace

TEST_CASE("a kernel's report has its winner, roofline and failures, whose commands work") {
  const Workspace folder;
  const std::string name = write_kernel_problem(folder);
  {
    Store store(folder.store());
    store.put_limits(select_device("").info, {{"float_gflops", 100.0}, {"global_read_gbs", 20.0}});
  }
  folder.result({"tune", name, "--size", "n=512", "--strategy=exhaustive", "--workers=1"});
  const std::string stored = read_bytes(folder.store(), mebibyte);
  const ReportPage page(folder, {name, "--size", "n=512"});
  CHECK(read_bytes(folder.store(), mebibyte) == stored);

  CHECK(page.lines("summary") == std::vector<std::string>{"-DWAY=1"});
  page.check_shows("roofline", {"bound by memory", "20.0 GB/s, 100 GFLOP/s", "<svg"});
  page.check_shows("no-model", {"Too few"});
  page.check_shows("failures", {"&lt;/pre&gt;&lt;script&gt;alert(&quot;log&quot;)", "--device"});
  CHECK(page.text.find("<script>alert") == std::string::npos);
  const std::vector<std::string> commands = page.lines("failures");
  REQUIRE(commands.size() == 2);
  CHECK(paste(commands[0])["status"] == "compile_error");
  CHECK(paste(commands[1])["status"] == "wrong_result");

  check_says(folder.ocltune({"report", name, "-o", "other.html"}), 2, {"n=1024", "n=512"});
  check_says(folder.ocltune({"report", name, "--size=n=512", "--device=Z80", "-o", "other.html"}),
             2, {"Z80", "choose from"});
  for (const std::string& own : {name, std::string("fill.cl"), folder.store()}) {
    const std::string before = read_bytes(folder.path(own), mebibyte);
    CHECK(folder.ocltune({"report", name, "--size=n=512", "-o", own}).status == 2);
    CHECK(read_bytes(folder.path(own), mebibyte) == before);
  }

  {
    Store store(folder.store());
    BestEntry imported = store.bests().at(0);
    imported.device.name = "Far <GPU>";
    imported.device.type = "gpu";
    imported.time_ms = 0.25;
    imported.default_time_ms = 1;
    imported.config = {{"WAY", 2}};
    imported.speedup = Speedup{4, 3.5, 4.5};
    store.put_best(imported);
  }
  const ReportPage far(folder, {name, "--size=n=512", "--device=far"},
                       {"OCL_ICD_VENDORS=" + folder.path("no-drivers")});
  CHECK(far.summary["device"] == "Far <GPU>");
  far.check_shows("summary", {"4.00×", "3.50 to 4.50", "-DWAY=2", "imported"});
  far.check_shows("devices", {"Far &lt;GPU&gt;", "0.250 ms", "WAY=1"});
  far.check_shows("rates", {"ocltune probe"});
  CHECK(far.section("trials").empty());

  Store store(folder.store());
  for (BestEntry entry : store.bests()) {
    entry.speedup = Speedup{1.27, 0.9, 1.5};
    store.put_best(entry);
  }
  const ReportPage tie(folder, {name, "--size=n=512", "--device=far"},
                       {"OCL_ICD_VENDORS=" + folder.path("no-drivers")});
  tie.check_shows("summary", {"A tie", "0.900 to 1.50"});
  CHECK(tie.section("summary").find("1.27×") == std::string::npos);
}

TEST_CASE("a command for a failure of mi names its input, or the check size at which it failed") {
  const Workspace folder;
  const std::string input = folder.write("my family.fasta", ">a\nAAKD\n>b\nAAKE\n>c\nACWF\n");
  const Problem problem = open_problem("mi", {}, input);
  const DeviceInfo device = select_device("").info;
  const Space space = open_space(problem, device);
  const Config config =
      default_config(problem.plan, space, constants_of(problem.plan.sizes, device));
  for (const auto& sizes : {std::optional<Scope>(), std::optional(problem.check_sizes.at(0))}) {
    Store(folder.store())
        .record(study_of(problem, device),
                {.config = config, .status = Status::crash, .failed_sizes = sizes});
    const ReportPage page(folder, {"mi", "--input", "my family.fasta"});
    page.check_shows("summary", {"no configuration gave a valid result"});
    page.check_shows("failures", {sizes ? "--size columns=3 --size sequences=1" : "--input"});
    const nlohmann::json rerun = paste(page.lines("failures").at(0));
    CHECK(rerun["status"] == "ok");
    CHECK(rerun["config"].size() == config.size());
  }
}

TEST_CASE("a command's report shows its objective and metrics, with or without a stored best") {
  const Workspace folder;
  write_command_problem(folder, R"(
    [ $1 != 2 ] || { printf 'caf\351 <b>\r\n' >&2; exit 3; }
    echo "{\"speed\": $((20 - $1)), \"<watts>\": $2}")");
  folder.result({"tune", "cost.json", "--objective=-speed * 2", "--strategy=exhaustive"});
  const ReportPage page(folder, {"cost.json", "--objective=-speed * 2"});
  page.check_shows("summary", {"Gain", "-38.0", "-24.0"});
  CHECK(page.lines("summary") == std::vector<std::string>{"sh cost.sh 1 3 'two words'"});
  page.check_shows("spread", {"winner -38.0", "default -24.0"});
  page.check_shows("heat-map", {"Each value", "✕"});
  page.check_shows("failures", {"exit status 3", "caf\uFFFD &lt;b&gt;"});
  page.check_shows("trials", {R"("speed")", R"("\u003cwatts>")"});
  CHECK(paste(page.lines("failures").at(0))["status"] == "launch_error");

  // As after a run that was killed, no best is stored for this objective.
  const ReportPage unconfirmed(folder, {"cost.json", "--objective=speed + abs(X - 5) * 10"});
  CHECK(unconfirmed.summary["winner"]["X"] == 5);
  unconfirmed.check_shows("summary", {"best trial so far", "not confirmed"});
  check_says(folder.ocltune({"report", "cost.json", "-o", "page.html"}), 2, {"--objective"});
}

TEST_CASE("a recording's report finds what matters, and stays small at 10,000 rows") {
  const Workspace folder;
  folder.write("large.csv", large_recording());
  const ReportPage page(folder, {"large.csv"});
  CHECK(page.summary["trials"] == 10000);
  CHECK(page.summary["winner"]["TILE"] == 12);
  CHECK(page.text.size() < 500'000);
  CHECK(page.text.find("default-src 'none'") != std::string::npos);
  CHECK(page.text.find("<img") == std::string::npos);
  CHECK(page.text.find('\xE9') == std::string::npos);
  page.check_shows("summary", {"2.00 ms", "over the median", "50 failed"});
  page.check_shows("progress", {"best so far", "after 13 of 10,000"});
  page.check_shows("spread", {"winner 2.00 ms", "median"});
  page.check_shows("prediction", {"Cross-validated", "of the 9,950 trials"});
  page.check_shows("importance", {R"(class="bars"><div class="name">TILE<)"});
  page.check_shows("heat-map", {">TILE<", "&lt;/script&gt;", ">2.00<", "12–13"});
  page.check_shows("failures", {"50 of 10,000", "TILE=7", "All 50 are in the table"});
  check_says(folder.ocltune({"report", "large.csv", "-o", "./large.csv"}), 2, {"would replace"});
}

TEST_CASE("the smallest recordings have a report") {
  const Workspace folder;
  const auto page_of = [&](const std::string& rows) {
    return ReportPage(folder, {folder.write("few.csv", "A,status,time_ms\n" + rows)});
  };
  page_of("1,ok,2\n").check_shows("spread", {"winner 2.00 ms"});
  page_of("1,crash,\n2,timeout,9\n").check_shows("summary", {"no configuration", "2 failed"});
  page_of("1,ok,2\n2,too_slow,90\n").check_shows("spread", {"cut short"});
  page_of("1,ok,2\n2,ok,2\n3,ok,2\n4,ok,2\n5,ok,2\n6,ok,2\n").check_shows("heat-map", {"2.00"});
  // Neither a lucky repeat nor a configuration that once failed wins.
  CHECK(
      page_of("1,ok,1\n1,ok,9\n1,ok,9\n2,ok,5\n3,ok,2\n3,wrong_result,\n").summary["winner"]["A"] ==
      2);
}
