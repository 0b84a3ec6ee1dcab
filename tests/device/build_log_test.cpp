#include "ocltune/device/build_log.hpp"

#include <doctest/doctest.h>

using ocltune::with_users_lines;

TEST_CASE("a log that counts the inlined source's lines gets the user's files and lines") {
  const std::string source =
      "a\n#line 1 \"outer.cl\"\nb\n#line 1 \"sub/inner.h\"\nc\nd\n#line 3 \"outer.cl\"\ne";
  CHECK(with_users_lines("<kernel>:6:32: error\n<kernel>:8:1: note\ncl_kernel.h:9:2", source) ==
        "sub/inner.h:2:32: error\nouter.cl:3:1: note\ncl_kernel.h:9:2");
  CHECK(with_users_lines("<kernel>:1:5: <kernel>: <kernel>:", source) ==
        "<kernel>:1:5: <kernel>: <kernel>:");
}
