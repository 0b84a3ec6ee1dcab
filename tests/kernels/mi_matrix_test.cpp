#include <doctest/doctest.h>

#include <cmath>

#include "kernels/mi_support.hpp"
#include "ocltune/base/files.hpp"
#include "ocltune/base/npy.hpp"
#include "ocltune/kernels/mi/matrix.hpp"
#include "ocltune/kernels/mi/mi_problem.hpp"
#include "ocltune/space/error.hpp"

using namespace ocltune;
using namespace ocltune::mi;
using namespace ocltune::testing;

namespace {

/// Column 0 is constant, 1 and 2 are the same split, 3 is independent of it, 4 tells all apart.
constexpr std::string_view four_sequences = ">a\nAAKCD\n>b\nAAK-E\n>c\nACWCF\n>d\nACW-G\n";

Matrix matrix_of(std::string_view text) {
  return compute_matrix(test_session(), rank_columns(parse_alignment(text)),
                        mi_config({{"VARIANT", "entry"}}));
}

}  // namespace

TEST_CASE("the matrix holds mutual information, and entropy on its diagonal") {
  Matrix matrix = matrix_of(four_sequences);
  const Floats expected{0, 0, 0, 0, 0,  //
                        0, 1, 1, 0, 1,  //
                        0, 1, 1, 0, 1,  //
                        0, 0, 0, 1, 1,  //
                        0, 1, 1, 1, 2};
  CHECK((matrix.values == expected));
  convert_to_nats(matrix);
  CHECK(matrix.at(4, 4) == doctest::Approx(std::log(4)));
}

TEST_CASE("the average-product correction leaves the diagonal out") {
  Matrix matrix = matrix_of(four_sequences);
  correct_by_average_product(matrix);
  CHECK(matrix.at(1, 2) == doctest::Approx(1 - 0.5 * 0.5 / 0.4));
  CHECK(matrix.at(3, 1) == doctest::Approx(0 - 0.25 * 0.5 / 0.4));
  CHECK(matrix.at(4, 4) == 2);
  for (const char* uninformative : {">a\nA\n>b\nC\n", ">a\nAC\n>b\nAC\n"}) {
    Matrix corrected = matrix_of(uninformative);
    correct_by_average_product(corrected);
    CHECK((corrected.values == matrix_of(uninformative).values));
  }
}

TEST_CASE("the top pairs come highest first, and ties in order") {
  const Matrix matrix{4, {9, 1, 3, 2, 1, 9, 3, 5, 3, 3, 9, 3, 2, 5, 3, 9}};
  std::string listed;
  for (const ScoredPair& pair : top_pairs(matrix, 3)) {
    listed += std::to_string(pair.first) + std::to_string(pair.second) + " ";
  }
  CHECK(listed == "13 02 12 ");
  CHECK(top_pairs(matrix, 100).size() == 6);
  CHECK(top_pairs(matrix, 0).empty());
}

TEST_CASE("a matrix is written by its file's extension") {
  const TemporaryFolder folder;
  const Matrix matrix{2, {1, 0.1F, 0.1F, 0}};
  write_matrix(folder.path("m.tsv"), matrix);
  CHECK(read_bytes(folder.path("m.tsv"), mebibyte) == "1\t0.1\n0.1\t0\n");
  write_matrix(folder.path("m.npy"), matrix);
  const std::string bytes = read_bytes(folder.path("m.npy"), mebibyte);
  CHECK(npy_elements(bytes, Scalar::f32) ==
        std::string_view(reinterpret_cast<const char*>(matrix.values.data()), 16));
  CHECK_THROWS_WITH_AS(write_matrix(folder.path("m.csv"), matrix), doctest::Contains(".tsv"),
                       Error);
}

TEST_CASE("the workload checks every block against the reference") {
  const Problem problem = mi_problem(std::nullopt, {{"sequences", 3}, {"columns", 2100}});
  const auto workload = mi_workload().create({problem, &test_session(), problem.plan.sizes});
  workload->build(mi_config({{"VARIANT", "bytes"}, {"WIDTH", 4}}));
  workload->prepare();
  workload->poison();
  CHECK(workload->run().time_ms > 0);
  workload->check_memory();
  CHECK(!find_mismatch(workload->outputs().at(0)));
}

TEST_CASE("the workload finds a counter that overflows, and offers the host's times") {
  const TemporaryFolder folder;
  std::string text;
  for (int sequence = 0; sequence < 300; ++sequence) {
    text += sequence == 0 ? ">a\nCC\n" : ">a\nAA\n";
  }
  const Problem problem = mi_problem(folder.write("x.fasta", text), {});
  CHECK(to_text(problem.plan.sizes) == "columns=2 sequences=300");
  const auto workload = mi_workload().create({problem, &test_session(), problem.plan.sizes});
  for (const int bits : {8, 32}) {
    workload->build(mi_config({{"VARIANT", "entry"}, {"COUNTER_BITS", bits}}));
    if (bits == 8) workload->prepare();
    workload->poison();
    workload->run();
    CHECK(find_mismatch(workload->outputs().at(0)).has_value() == (bits == 8));
  }
  CHECK(workload->overhead_ms() > 0);
  CHECK(workload->host_baseline_ms().value() > 0);
}

TEST_CASE("bad sizes are refused") {
  const TemporaryFolder folder;
  const std::string file = folder.write("x.fasta", four_sequences);
  CHECK_THROWS_WITH_AS(mi_problem({}, {{"colums", 5}}), doctest::Contains("columns"), Error);
  CHECK_THROWS_WITH_AS(mi_problem({}, {{"columns", 0}}), doctest::Contains("at least 1"), Error);
  CHECK_THROWS_WITH_AS(mi_problem({}, {{"columns", 40000}}), doctest::Contains("30000"), Error);
  CHECK_THROWS_WITH_AS(mi_problem(file, {{"columns", 9}}), doctest::Contains("either"), Error);
}
