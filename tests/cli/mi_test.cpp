#include <doctest/doctest.h>

#include "ocltune/base/files.hpp"
#include "support/run_ocltune.hpp"

using namespace ocltune;
using namespace ocltune::testing;

namespace {

constexpr std::string_view family = ">a\nAAKD\n>b\nAAKE\n>c\nACWF\n>d\nACWG\n";

}  // namespace

TEST_CASE("mi writes the matrix and lists the top pairs") {
  const Workspace folder;
  folder.write("x.fasta", family);
  const Outcome outcome = folder.ocltune({"mi", "x.fasta", "-o", "m.tsv", "--top", "1"});
  CHECK(outcome.status == 0);
  CHECK(outcome.output == "i\tj\tmi_bits\n2\t3\t1.000000\n");
  CHECK(read_bytes(folder.path("m.tsv"), mebibyte) ==
        "0\t0\t0\t0\n0\t1\t1\t1\n0\t1\t1\t1\n0\t1\t1\t2\n");
  const auto corrected = folder.result({"mi", "x.fasta", "--apc", "--unit", "nats"});
  CHECK(corrected["top"][0]["mi"].get<double>() == doctest::Approx(0.693147 / 9));
}

TEST_CASE("mi leaves out the consensus, and numbers the first sequence's residues") {
  const Workspace folder;
  folder.write("x.a3m", ">q_consensus\nAC\n>a\nAC\n>b\nGT\n>c\nAT\n");
  CHECK(folder.ocltune({"mi", "x.a3m"}).output == "i\tj\tmi_bits\n1\t2\t0.251629\n");
  folder.write("x.a2m", ">a/1-12\nmktaACEDEFKG\n>b/1-12\nmktaACKDEFEG\n");
  CHECK(folder.ocltune({"mi", "x.a2m", "--top", "1"}).output ==
        "i\tj\tmi_bits\tresidue_i\tresidue_j\n3\t7\t1.000000\t7\t11\n");
  CHECK(folder.result({"mi", "x.a2m"})["top"][0]["residue_j"] == 11);
}

TEST_CASE("mi refuses a bad file, and keeps an existing output") {
  const Workspace folder;
  folder.write("x.fasta", ">a\nAC\n>b\nACD\n");
  folder.write("m.npy", "earlier");
  const Outcome outcome = folder.ocltune({"mi", "x.fasta", "-o", "m.npy"});
  CHECK(outcome.status == 2);
  CHECK(outcome.says("x.fasta: line 3: sequence 'b'"));
  CHECK(read_bytes(folder.path("m.npy"), mebibyte) == "earlier");
}

TEST_CASE("mi runs what tune found") {
  const Workspace folder;
  folder.write("x.fasta", family);
  CHECK(folder.result({"mi", "x.fasta"})["match"] != "exact");
  const auto tuned = folder.result({"tune", "mi", "--size", "columns=70", "--budget", "2"});
  const auto computed = folder.result({"mi", "x.fasta"});
  CHECK(computed["config"] == tuned["best"]["config"]);
  CHECK(computed["match"] == "other_size");

  // What wins at 42 sequences would overflow at 256.
  std::string many;
  for (int copy = 0; copy < 64; ++copy) many += family;
  const auto larger = folder.result({"mi", folder.write("many.fasta", many)});
  CHECK(larger["top"][0]["mi"].get<double>() == doctest::Approx(1));
}
