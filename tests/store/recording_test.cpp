#include "ocltune/store/formats/recording.hpp"

#include <doctest/doctest.h>

#include "ocltune/base/files.hpp"
#include "ocltune/store/formats/points_table.hpp"

namespace ocltune {
namespace {

Recording read(const std::string& csv) {
  const TemporaryFolder folder;
  return read_recording(folder.write("runs.csv", csv));
}

std::vector<Point> read_points(const std::string& csv) {
  const TemporaryFolder folder;
  return to_points(CsvTable(folder.write("points.csv", csv), {"TILE", "VARIANT"}),
                   {{"TILE", {16, 8}}, {"VARIANT", {"masks", "tiles"}}});
}

void check_refused(const std::string& csv, const char* message) {
  CHECK_THROWS_WITH_AS(read(csv), doctest::Contains(message), Error);
}

TEST_CASE("a recording reads the same however it was saved") {
  const std::string clean =
      "SCALE,TILE,status,time_ms,cost_ms\n0.5,1024,ok,1.25,0.0\n1.5,8,launch_error,,0.0\n"
      "0.5,8,ok,1234.5,0.0\n";
  CHECK(recording_csv(read(clean)) == clean);
  CHECK(recording_csv(read("\xEF\xBB\xBFSCALE;TILE;Status;Time_MS\r\n0,5;1.024;OK;1,250\r\n;;;\r\n"
                           "\r\n1,5;8;Launch Error;\r\n0,5;8;ok;1.234,5")) == clean);
  CHECK(recording_csv(read("Runs on A100, 2 March\n\nTime (ms)\tTILE\tSCALE\n1.25\t1 024\t0.5\n"
                           "\t8\t1.5\n1234.5\t8\t.5\n")) == clean);
  CHECK(recording_csv(read("Runs,,,\rSCALE, TILE, time_ms,\r\"0,5\", 1024, \"1,25\",\r"
                           "\"1,5\", 8, NaN,\r\"0,5\", 8, \"1234,5\",\r")) == clean);
  CHECK(recording_csv(read(",SCALE,TILE,time_ms,notes\n0,0.5,\"1,024\",1.25,first\n# warm\n"
                           "1,1.5,8.0,,\n,SCALE,TILE,time_ms,notes\n2,5e-1,+8,\"1,234.5\",\n")) ==
        clean);
}

TEST_CASE("a column named comments is a parameter unless it holds notes") {
  CHECK(read("time_ms,comments,A\n1,0,1\n2,1,1\n").space.parameters().size() == 2);
  CHECK(read("A,comments,time_ms\n1,warm,1\n2,cold,1\n").space.parameters().size() == 1);
  CHECK(read("A,comments,status,time_ms,cost_ms\n1,a warm run,ok,1,\n").space.parameters().size() ==
        1);
}

TEST_CASE("a table is refused at the limit, before its rows are read") {
  check_refused(std::string("A,time_ms\n1,2,3").append(10'000'001, '\n'),
                "more lines than the limit");
  check_refused("A,time_ms\n1,2\n" + std::string(100'001, ','),
                "runs.csv:3: this row has more cells");
  std::string header;
  for (int column = 0; column < 300; ++column) header += "P" + std::to_string(column) + ",";
  check_refused(header + "time_ms\n1,2\n", "more parameters than the limit");
}

TEST_CASE("repeated rows all count, but are one point") {
  const Recording recording = read("A,time_ms\n4,1\n2,2\n4,3\n");
  REQUIRE(recording.rows.size() == 3);
  CHECK(recording.rows[2].value == 3);
  CHECK(recording.rows[2].point == Point{1});
  CHECK(recording.space.count().valid == 2);
}

TEST_CASE("trials survive being written and read") {
  const std::vector<Trial> trials = {
      {{{"V", "say \"a,b\"; c\n"}, {"x", 0.1}}, Status::ok, 1.0 / 3, {}, 12.5},
      {{{"V", "4,4"}, {"x", -2}}, Status::too_slow, {}, 40.125, 7},
      {{{"V", " #1 "}, {"x", 1e-9}}, Status::timeout, {}, 5000},
      {{{"V", "plain"}, {"x", 2}}, Status::timeout},
      {{{"V", "plain"}, {"x", "auto"}}, Status::bad_write}};
  const Recording recording = read(recording_csv(to_recording(trials)));
  REQUIRE(recording.rows.size() == trials.size());
  for (std::size_t i = 0; i < trials.size(); ++i) {
    const Trial trial = to_trial(recording.space, recording.rows[i]);
    CHECK(to_text(trial.config) == to_text(trials[i].config));
    CHECK(trial.status == trials[i].status);
    CHECK(trial.time_ms == trials[i].time_ms);
    CHECK(trial.bound_ms == trials[i].bound_ms);
    CHECK(trial.cost_ms == trials[i].cost_ms);
  }
}

TEST_CASE("a bad recording is refused with the line and the cause") {
  check_refused("", "has no header");
  check_refused("1,2\n3,4\n", "has no header");
  check_refused("A,time_ms\n", "no rows");
  check_refused("A,B\n1,2\n", "no column 'time_ms'");
  check_refused("A,time_us\n1,2\n", "'time_us' must hold milliseconds");
  check_refused("A,time\n1,2\n", "'time' must hold milliseconds");
  check_refused("A,time_ms,Cost (s)\n1,2,3\n", "'Cost (s)' must hold milliseconds");
  check_refused("A,A,time_ms\n1,2,3\n", "two columns are named 'A'");
  check_refused("A,time_ms\n1,2\n\n2,2,5\n", "runs.csv:4: this row has 3 cells");
  check_refused("A,time_ms\n1,2\n\"2,2\n", "runs.csv:3: a quote is never closed");
  check_refused("A,time_ms\n1,2\n,3\n", "runs.csv:3: column 'A': is empty");
  check_refused("A,time_ms\n1,2\n#REF!,3\n", "runs.csv:3: column 'A': '#REF!' is not a number");
  check_refused("A,time_ms\n1,2 ms\n", "'2 ms' is not a time");
  check_refused("A,time_ms\n1,-2\n", "'-2' is not a time");
  check_refused("A,time_ms\n1,0\n", "above zero");
  check_refused("A,status,time_ms\n1,ok,\n", "above zero");
  check_refused("A,status,time_ms\n1,timout,\n", "did you mean 'timeout'?");
  check_refused("A;time_ms\n1;1.234\n", "'1.234' could be 1.234 or 1234");
  check_refused("A,time_ms\n1,\"1,234\"\n", "'1,234' could be 1234 or 1.234");
}

TEST_CASE("a table of points is matched by name, and nothing is guessed") {
  CHECK(read_points("To predict\nvariant;other;tile\ntiles;1;16\nmasks;2;8,0\n") ==
        std::vector<Point>{{0, 1}, {1, 0}});
  CHECK_THROWS_WITH_AS(read_points("TILE\n8\n"), doctest::Contains("no column 'VARIANT'"), Error);
  CHECK_THROWS_WITH_AS(read_points("TILE,VARIANT\n12,tiles\n"),
                       doctest::Contains("points.csv:2: column 'TILE': unknown value '12'"), Error);
}

}  // namespace
}  // namespace ocltune
