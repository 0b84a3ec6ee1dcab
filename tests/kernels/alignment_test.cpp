#include "ocltune/kernels/mi/alignment.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "ocltune/base/files.hpp"
#include "ocltune/kernels/mi/columns.hpp"
#include "ocltune/space/error.hpp"

using namespace ocltune;
using namespace ocltune::mi;

namespace {

/// "AC-/AD-"
std::string spelled(const Alignment& alignment) {
  std::string text;
  for (std::size_t index = 0; index < alignment.symbols.size(); ++index) {
    if (index > 0 && index % alignment.columns == 0) text += '/';
    text += "-ABCDEFGHIJKLMNOPQRSTUVWXYZ"[static_cast<unsigned char>(alignment.symbols[index])];
  }
  return text;
}

std::string parsed(std::string_view text, std::optional<Format> format = std::nullopt) {
  return spelled(parse_alignment(text, format));
}

void check_refused(std::string_view text, const char* message) {
  CHECK_THROWS_WITH_AS(parse_alignment(text), doctest::Contains(message), Error);
}

}  // namespace

TEST_CASE("FASTA folds case, and has one gap symbol") {
  CHECK(parsed(">a first\nAc-.\nz\n\n>b\n~*?xU") == "AC--Z/---XU");
  CHECK(parsed("\n; comment\n>a\r\nAC GT \r\n>a\r\nACGA\r\n\r\n") == "ACGT/ACGA");
  CHECK(parsed(">a\rAC\r>b\rAD\r") == "AC/AD");
}

TEST_CASE("insertions are dropped by format or extension, never by content") {
  constexpr std::string_view text = ">a\nA.C-\n>b\nAdCE\n";
  CHECK(parsed(text) == "A-C-/ADCE");
  CHECK(parsed(text, Format::a2m) == "AC-/ACE");
  CHECK(parsed("#3 1\n>ss_pred\nCHH\n>a\nAC-\n>b\nAddCEe\n", Format::a3m) == "AC-/ACE");
  const TemporaryFolder folder;
  CHECK(spelled(read_alignment(folder.write("x.fasta", text))) == "A-C-/ADCE");
  CHECK(spelled(read_alignment(folder.write("x.A3M", text))) == "AC-/ACE");
  CHECK(spelled(read_alignment(folder.write("x.a2m.gz", text))) == "AC-/ACE");
  CHECK(spelled(read_alignment(folder.path("x.A3M"), Format::fasta)) == "A-C-/ADCE");
}

TEST_CASE("Stockholm may be interleaved, and may repeat a name") {
  CHECK(parsed("# STOCKHOLM 1.0\n#=GF ID x\na  AC.\n#=GR a SS HHH\nb  ad-\na  WWW\n#=GC RF xxx\n\n"
               "a  E\nb  F\na  Y\n//\n\n") == "AC-E/AD-F/WWWY");
}

TEST_CASE("Clustal has counts and marks that are not residues") {
  CHECK(parsed(
            "CLUSTAL W (1.83)\n\n\na   AC-  2\nb   ACD\t3\n    **.\n\na   E 3\nb   F 4\n    :\n") ==
        "AC-E/ACDF");
  CHECK(parsed("MUSCLE (3.8) multiple sequence alignment\n\na AC\nb AD\n") == "AC/AD");
}

TEST_CASE("HH-suite's annotations are no sequences") {
  constexpr std::string_view text =
      ">ss_pred\nCH\n>q_consensus\nxx\n>aa_1\nAD\n>a\nAC\n>b_consensus\nGT\n";
  CHECK(parsed(text, Format::a3m) == "AC/GT");
  CHECK(parse_alignment(text, Format::a3m).annotations == 3);
  CHECK(parsed(text) == "AD/AC/GT");
  CHECK(parsed(">q_consensus\nAC\n>sa_1\nAD\n") == "AC/AD");
}

TEST_CASE("dropped insertions count in the first sequence's residue numbers") {
  const auto numbers = [](const std::string& name) {
    return parse_alignment(">" + name + "\nmkA-.\nCdE\n>b\n..AD.C.E\n", Format::a2m)
        .residue_numbers;
  };
  CHECK(numbers("a") == std::vector<std::size_t>{3, 0, 4, 6});
  CHECK(numbers("a/21-26") == std::vector<std::size_t>{23, 0, 24, 26});
  CHECK(numbers("a/21-99") == numbers("a"));
  CHECK(parse_alignment(">a\nA-C\n", Format::a2m).residue_numbers.empty());
}

TEST_CASE("MMseqs2's NUL ends an alignment, unless the same query goes on") {
  const std::string entry = std::string(">q\nAC\n>a\nAkD\n") + '\0';
  CHECK(parsed(entry, Format::a3m) == "AC/AD");
  CHECK(parsed(entry + entry, Format::a3m) == "AC/AD/AC/AD");
  CHECK_THROWS_WITH(parsed(entry + ">r\nGT\n", Format::a3m),
                    doctest::Contains("line 5: another query's alignment follows the NUL"));
  check_refused(std::string_view("\xFF\xFE>\0a\0\n\0", 8), "UTF-16");
}

TEST_CASE("Clustal may repeat its names, and Kalign's hold spaces") {
  CHECK(parsed("CLUSTAL\n\na AC\na AD\nb GG\nb GT\n  *\n\na E\na F\nb H\nb I\n") ==
        "ACE/ADF/GGH/GTI");
  CHECK(parsed("CLUSTAL\n\na AC\nb AD\na GG\n\nb E\na F\na H\n") == "ACF/ADE/GGH");
  const std::string kalign =
      "Kalign (3.3.5) multiple sequence alignment\n\nsp|P1 A protein 2     MK-\nb two     MKT\n";
  CHECK(parsed(kalign) == "MK-/MKT");
  CHECK(parsed("\nKalign (3.3.5)\n\n  \"On multiple sequence alignment\"\n[12:00] LOG\n" +
               kalign) == "MK-/MKT");
  CHECK(parsed("Kalign (2.0) alignment in ClustalW format\n\na AC\nb AD\n") == "AC/AD");
}

TEST_CASE("PIR's descriptions and end marks are no residues") {
  CHECK(parsed("C; note\n>P1;a\nProtein\nAC\n-D*\n\n>P1;b\n\nACED\n*\n") == "AC-D/ACED");
  check_refused(">P1;a\nAC*\n>P1;b\nAD*\n", "line 1: the PIR record 'a' needs a line");
}

TEST_CASE("PHYLIP is read in each of its layouts") {
  for (const char* text : {" 2 4\na_very_long_name AC-D\nb  ACED\n", "2 4\na AC\nb AC\n\n-D\nED\n",
                           "2 4\na AC\n-D\nb ACE\nD\n", "2 4\ns1\nAC-D\ns2\nACED\n",
                           "2 4 I\nHomo sapieAC\nMus m     AC\n - D\n E D\n"}) {
    CHECK_MESSAGE(parsed(text) == "AC-D/ACED", std::string(text));
  }
  check_refused("3 2\na AC\nb AD\n", "ends after 2 of its 3 sequences");
  check_refused("1 2\na AC\nb AD\n", "line 3: there is more than the header's");
  check_refused("2 3\nA A\nC G\nT T\nGA\n", "both interleaved and sequential");
  check_refused("40000000 2\n", "1 to 2000000 sequences");
}

TEST_CASE("MACSE's frameshifts are gaps, and formats that are not read are named") {
  CHECK(parsed(">a\nA!C\n") == "A-C");
  check_refused("# comment\ns0/1-4  AC-D\ns1/1-4  ACED\n", "looks like SELEX");
  check_refused("PileUp\n\n MSF: 4  Type: P  Check: 1 ..\n\n//\n\na AC.D\n", "looks like MSF");
  check_refused("#NEXUS\nbegin data;\n", "looks like NEXUS");
}

TEST_CASE("reading stops at the line that passes a limit") {
  std::string text;
  for (std::size_t index = 0; index <= max_sequences + 1; ++index) text += ">\nA\n";
  const TemporaryFolder folder;
  CHECK_THROWS_WITH(read_alignment(folder.write("x.fasta", text + "1")),
                    doctest::Contains("line 4000001: the alignment has too many sequences"));
}

TEST_CASE("a bad alignment is refused by line and name") {
  check_refused(">a\nACD\n>b x\nAC\n", "line 3: sequence 'b' has 2 columns, but 'a' has 3");
  check_refused(">a\nACD\n>b\nA\n1D\n", "line 5: sequence 'b' holds '1'");
  check_refused(">a\nA\xC3\xA9\n", "the byte 0xC3");
  check_refused("ACD\nACD\n", "line 1: expected '>NAME'");
  check_refused("", "no sequences");
  check_refused(">a\n>b\n", "0 columns");
  check_refused("# STOCKHOLM 1.0\na AC\nb AC\n", "cut short");
  check_refused("# STOCKHOLM 1.0\na AC\n//\n# STOCKHOLM 1.0\n", "line 4: more follows");
  check_refused("# STOCKHOLM 1.0\na AC\nb AC\na DE\nb DF\n//", "line 4: 'a' and every other");
  check_refused("CLUSTAL\n\na AC\nb AC\n\na D\n", "line 4: sequence 'b' has 2 columns");
  check_refused(">a\n" + std::string(max_columns + 1, 'A'), "1 to 30000 columns");
  CHECK_THROWS_WITH_AS(parse_format("stokholm"), doctest::Contains("stockholm"), Error);
}

TEST_CASE("the generated alignment is as varied as a real one") {
  const Alignment alignment = synthetic_alignment(42, 1010);
  double distinct = 0;
  const RankedAlignment ranked = rank_columns(alignment);
  for (const Column& column : ranked.columns) distinct += column.counts.size();
  const double gaps = std::ranges::count(alignment.symbols, 0);
  CHECK(std::abs(distinct / 1010 - 7.4) <= 0.1);
  CHECK(std::abs(gaps / (42 * 1010) - 0.31) <= 0.01);
  CHECK(alignment.symbols == synthetic_alignment(42, 1010).symbols);
}
