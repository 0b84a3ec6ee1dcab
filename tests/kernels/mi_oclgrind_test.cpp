#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>

#include "kernels/mi_support.hpp"
#include "ocltune/base/files.hpp"

using namespace ocltune;
using namespace ocltune::testing;

namespace {

/// Two words a plane with 8-bit counters; and more words than `planes` stages at once.
std::vector<mi::Alignment> alignments() {
  return {awkward_alignment(37, 11), awkward_alignment(530, 3)};
}

std::string bits_of(const std::vector<float>& matrix) {
  return {reinterpret_cast<const char*>(matrix.data()), matrix.size() * sizeof(float)};
}

}  // namespace

TEST_CASE("the variants pass under Oclgrind, with a GPU's limits and the CPU's bits") {
  const TemporaryFolder folder;
  for (const mi::Alignment& alignment : alignments()) {
    const Config config = mi_config({{"VARIANT", "entry"}});
    folder.write(std::to_string(alignment.sequences),
                 bits_of(checked_matrix(test_session(), alignment, config)));
  }
  // Through the environment, so that no path meets the shell as text.
  setenv("OCLTUNE_TEST_FOLDER", folder.path("").c_str(), 1);
  setenv("OCLTUNE_TEST_PROGRAM", std::filesystem::read_symlink("/proc/self/exe").c_str(), 1);
  const int status = std::system(
      "cd \"$OCLTUNE_TEST_FOLDER\" && oclgrind --data-races --uniform-writes --check-api "
      "--local-mem-size 32768 --max-wgsize 256 --log faults \"$OCLTUNE_TEST_PROGRAM\" --no-skip "
      "--test-case='inside Oclgrind' > output 2>&1");
  INFO(read_bytes(folder.path("output"), mebibyte));
  REQUIRE(status == 0);
  CHECK(read_bytes(folder.path("faults"), 64 * mebibyte) == "");
}

TEST_CASE("inside Oclgrind" * doctest::skip()) {
  Session session(select_device("Oclgrind"));
  const std::vector<Config> few_sequences{
      {{"VARIANT", "entry"}, {"COUNTER_BITS", 8}},
      {{"VARIANT", "histogram"}, {"COUNTER_BITS", 8}, {"ENTRIES", 2}},
      {{"VARIANT", "planes"}, {"TILE", 4}, {"WORK_GROUP", 64}},
      {{"VARIANT", "planes"}, {"TILE", 32}, {"WORK_GROUP", 256}},
      {{"VARIANT", "masks"}, {"WORK_GROUP", 256}},
      {{"VARIANT", "masks"}, {"POPCOUNT", "shifts"}, {"LOOKUP", "select"}},
      {{"VARIANT", "bytes"}, {"WIDTH", 4}},
  };
  const std::vector<Config> many_sequences{
      {{"VARIANT", "histogram"}, {"ENTRIES", 8}, {"WORK_GROUP", 256}},
      {{"VARIANT", "histogram"}, {"COUNTER_BITS", 16}},
      {{"VARIANT", "planes"}, {"TILE", 8}},
      {{"VARIANT", "carry_save"}, {"WIDTH", 8}, {"COUNTER_BITS", 16}},
  };
  for (const mi::Alignment& alignment : alignments()) {
    const std::string expected = read_bytes(std::to_string(alignment.sequences), mebibyte);
    for (const Config& changes : alignment.sequences < 256 ? few_sequences : many_sequences) {
      INFO(to_text(changes));
      CHECK((bits_of(checked_matrix(session, alignment, mi_config(changes))) == expected));
    }
  }
}
