#include <doctest/doctest.h>

#include <string>

#include "ocltune/clblast.h"

TEST_CASE("CLBlast's source has the text under which bests are stored") {
  CHECK(std::string(ocltune_clblast_source("0.0.0")) ==
        "/* The kernels of CLBlast " OCLTUNE_DOTTED(CLBLAST_VERSION_MAJOR, CLBLAST_VERSION_MINOR,
                                                    CLBLAST_VERSION_PATCH) " */\n");
}
