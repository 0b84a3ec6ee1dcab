#include "ocltune/problem/data_file.hpp"

#include <doctest/doctest.h>

#include "ocltune/base/files.hpp"
#include "ocltune/problem/problem_file.hpp"

using namespace ocltune;

TEST_CASE("a text file of the right length is not raw bytes") {
  const TemporaryFolder folder;
  folder.write("k.cl", "kernel void k(global float* y) {}");
  folder.write("y.txt", "1.0\n2.0\n3.0\n4.0\n");
  folder.write("p.json", R"({"source": "k.cl", "parameters": {"A": [1]},
      "buffers": {"y": {"type": "float", "count": 4, "fill": "y.txt", "output": true}},
      "launches": [{"kernel": "k", "args": ["y"], "global": [4]}]})");
  CHECK_THROWS_WITH(read_problem_file(folder.path("p.json")),
                    doctest::Contains("y.txt: it is text, not the raw bytes of float"));
  CHECK_THROWS(check_data_file("1,2,3,4\n", Scalar::u8));
  CHECK_THROWS(check_data_file({"\xFF\xFE"
                                "1\0,\0"
                                "2\0",
                                8},
                               Scalar::f32));
  CHECK_THROWS(check_data_file("name,value\nfirst,1\n", Scalar::i32));
}

TEST_CASE("printable numbers, and prose for a buffer of bytes, are raw data") {
  CHECK_NOTHROW(check_data_file(encode(Scalar::f32, 0.7) + encode(Scalar::f32, 0.7), Scalar::f32));
  CHECK_NOTHROW(check_data_file("Some words to search,\nin two lines.\n", Scalar::u8));
}
