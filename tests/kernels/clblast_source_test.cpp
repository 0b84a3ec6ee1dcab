#include <doctest/doctest.h>

#include <regex>
#include <string>

#include "ocltune/clblast.h"

TEST_CASE("CLBlast's source has the text under which bests are stored") {
  // The header of CLBlast 1.5.2 says 1.5.1, so only the library's file knows the last number.
  const std::string version = std::to_string(CLBLAST_VERSION_MAJOR) + "\\." +
                              std::to_string(CLBLAST_VERSION_MINOR) + "\\.[0-9]+";
  CHECK(std::regex_match(ocltune_clblast_source("0.0.0"),
                         std::regex("/\\* The kernels of CLBlast " + version + " \\*/\n")));
}
