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
