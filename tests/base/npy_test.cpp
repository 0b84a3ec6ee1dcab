#include "ocltune/base/npy.hpp"

#include <doctest/doctest.h>

#include "ocltune/base/child.hpp"
#include "ocltune/base/files.hpp"

using namespace ocltune;

TEST_CASE("NumPy's arrays are read in C order and converted, and it reads ours") {
  const TemporaryFolder folder;
  write_npy(folder.path("ours.npy"), Scalar::u8, {2, 3}, "\1\2\3\4\5\6");
  const std::string script = R"(
import numpy as np
a = np.load("ours.npy")
np.save("wide", a.astype(float))
np.save("fortran", np.asfortranarray(a.astype(int)))
np.save("complex", np.array([1 + 2j, 3 + 4j, 5 + 6j]))
np.save("fraction", a / 2)
np.save("large", a.astype(int) * 100)
np.save("words", np.array(["a"])))";
  const ProgramResult result = run_program({"/usr/bin/python3", "-c", script}, folder.path("."));
  REQUIRE_MESSAGE(result.wait_status == 0, result.errors);
  const auto bytes = [&](const std::string& name) {
    return read_bytes(folder.path(name + ".npy"), mebibyte);
  };
  for (const char* name : {"wide", "fortran", "complex"}) {
    CHECK(npy_elements(bytes(name), Scalar::u8) == "\1\2\3\4\5\6");
  }
  CHECK_THROWS_WITH(npy_elements(bytes("fraction"), Scalar::u8), doctest::Contains("0.5"));
  CHECK_THROWS_WITH(npy_elements(bytes("large"), Scalar::u8), doctest::Contains("does not fit"));
  CHECK_THROWS_WITH(npy_elements(bytes("words"), Scalar::u8), doctest::Contains("not supported"));
  CHECK_THROWS_WITH(npy_elements(bytes("wide").substr(0, 140), Scalar::u8),
                    doctest::Contains("promises"));
}
