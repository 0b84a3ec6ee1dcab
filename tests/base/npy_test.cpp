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

TEST_CASE("either byte order is read, and 64-bit integers stay exact") {
  const TemporaryFolder folder;
  const std::string script = R"(
import numpy as np
for name, code in [("f4", ">f4"), ("i2", ">i2"), ("u8", ">u8")]:
    np.save(name, np.asfortranarray(np.array([[1, 2], [3, 4]], code)))
np.save("c8", np.array([1 + 2j, 3 + 4j], ">c8"))
np.save("odd", np.array([2**53 + 1], "u8"))
np.save("huge", np.array([2**64 - 1], "u8"))
np.save("real", np.array([2.0**63])))";
  const ProgramResult result = run_program({"/usr/bin/python3", "-c", script}, folder.path("."));
  REQUIRE_MESSAGE(result.wait_status == 0, result.errors);
  const auto read = [&](const std::string& name, Scalar scalar) {
    return npy_elements(read_bytes(folder.path(name + ".npy"), mebibyte), scalar);
  };
  for (const char* name : {"f4", "i2", "u8", "c8"}) CHECK(read(name, Scalar::u8) == "\1\2\3\4");
  CHECK(read("odd", Scalar::i64) == encode(Scalar::i64, (std::int64_t{1} << 53) + 1));
  CHECK(read("huge", Scalar::u64) == std::string(8, '\xFF'));
  CHECK(read("real", Scalar::u64) == std::string(7, '\0') + '\x80');
  CHECK_THROWS_WITH(read("huge", Scalar::i64), "18446744073709551615 does not fit the type long");

  // Writers other than NumPy give single bytes an order.
  write_npy(folder.path("bytes.npy"), Scalar::u8, {2}, "\1\2");
  std::string bytes = read_bytes(folder.path("bytes.npy"), mebibyte);
  bytes[bytes.find('|')] = '<';
  CHECK(npy_elements(bytes, Scalar::u8) == "\1\2");
}
