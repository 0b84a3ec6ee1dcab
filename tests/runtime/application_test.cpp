#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <thread>

#include "ocltune/base/files.hpp"
#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/runtime/tuned.hpp"
#include "sample_bests.hpp"
#include "support/paths.hpp"

namespace ocltune::testing {
namespace {

cl_device_id first_device() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  REQUIRE(clGetPlatformIDs(1, &platform, nullptr) == CL_SUCCESS);
  REQUIRE(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) == CL_SUCCESS);
  return device;
}

std::string sample_file() {
  const Config winner = {{"GROUP", 8}, {"ITEMS", 2}, {"WAY", "passes"}};
  return bests_file_text({entry(describe_device(first_device()), winner)});
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

ocltune_status status_of(std::string_view text, const char* problem = "sample",
                         const std::vector<ocltune_size>& sizes = {{"n", 1024}}) {
  try {
    TunedBests::from_text(text).look_up(problem, sample_source, first_device(), sizes);
    return OCLTUNE_OK;
  } catch (const LookUpError& error) {
    return error.status();
  }
}

TEST_CASE("an application gets the whole plan at its sizes") {
  const TunedPlan plan = TunedBests::from_text(sample_file())
                             .look_up("sample", sample_source, first_device(), {{"n", 4096}});
  const std::string options = "-w -DGROUP=8 -DWAY=passes -DWAY_passes=1 -DGROUPS=512";
  CHECK(plan.match() == OCLTUNE_MATCH_OTHER_SIZE);
  CHECK(plan.build_options() == options);
  CHECK(plan.value("ITEMS").number == 2);
  CHECK(plan.value("WAY").text == std::string("passes"));
  CHECK_THROWS_AS(plan.value("OTHER"), LookUpError);
  CHECK(plan.scratch()[0].count == 512);

  const auto launches = plan.launches();
  REQUIRE(launches.size() == 4);
  CHECK(launches[0].global[0] == 4096);
  CHECK(launches[0].local[0] == 8);
  CHECK(launches[0].local_bytes == 2048);
  const int n = 4096;
  REQUIRE(launches[0].arguments[1].size == sizeof n);
  CHECK(std::memcmp(launches[0].arguments[1].value, &n, sizeof n) == 0);
  CHECK(launches[0].arguments[2].value == nullptr);
  CHECK(launches[2].global[0] == 256);
  CHECK(launches[2].local == nullptr);
  CHECK(launches[2].arguments[0].name == std::string("spare"));
  CHECK(launches[2].build_options == options + " -DFOLD");
  CHECK(launches[2].repeat_while == nullptr);
  CHECK(launches[3].repeat_while == std::string("changed"));
}

TEST_CASE("only the source that was tuned gets the winner") {
  const TunedBests bests = TunedBests::from_text(sample_file());
  const auto match = [&](const std::string& source) {
    return bests.look_up("sample", source, first_device(), {{"n", 1024}}).match();
  };
  CHECK(match(sample_source) == OCLTUNE_MATCH_EXACT);
  CHECK(match("#line 1 \"a.cl\"\r\nkernel void work() {}\r\n\r\n") == OCLTUNE_MATCH_EXACT);
  CHECK(match("kernel void work() {;}\n") == OCLTUNE_MATCH_DEFAULT);
}

TEST_CASE("two problems with one name and source must be told apart") {
  std::vector<BestEntry> entries(2, entry(describe_device(first_device()), config(8)));
  entries[0].plan.options = "-DREAL=float";
  entries[1].plan.options = "-DREAL=double";
  const std::string text = bests_file_text(entries);
  CHECK(status_of(text) == OCLTUNE_AMBIGUOUS_PROBLEM);
  const std::string name = "sample@" + problem_id(entries[0]).substr(0, 8);
  CHECK(std::strstr(ocltune_last_error(), name.c_str()) != nullptr);
  const TunedPlan plan =
      TunedBests::from_text(text).look_up(name, sample_source, first_device(), {{"n", 1024}});
  CHECK(std::string(plan.build_options()).starts_with("-DREAL=float"));
}

TEST_CASE("a header that has changed gets the default") {
  const TemporaryFolder folder;
  BestEntry tuned = entry(describe_device(first_device()), config(8));
  tuned.identity = {{{"checks", "0"}}, {{folder.write("scale.h", "1"), source_hash("1")}}};
  const auto match = [&] {
    return TunedBests::from_text(bests_file_text({tuned}))
        .look_up("sample", sample_source, first_device(), {{"n", 1024}})
        .match();
  };
  CHECK(match() == OCLTUNE_MATCH_EXACT);
  folder.write("scale.h", "2");
  CHECK(match() == OCLTUNE_MATCH_DEFAULT);
}

TEST_CASE("each failure has its code") {
  const std::string text = sample_file();
  CHECK(status_of(text, "simple") == OCLTUNE_UNKNOWN_PROBLEM);
  CHECK(std::strstr(ocltune_last_error(), "'sample'") != nullptr);
  CHECK(status_of(text, "sample", {}) == OCLTUNE_BAD_ARGUMENT);
  CHECK(status_of(text, "sample", {{"m", 1}}) == OCLTUNE_BAD_ARGUMENT);
  CHECK(status_of(text, "sample", {{nullptr, 1}}) == OCLTUNE_BAD_ARGUMENT);
  CHECK(status_of(text, "sample", {{"n", -8}}) == OCLTUNE_NO_CONFIGURATION);
  CHECK(status_of(replaced(text, "\"version\": 2", "\"version\": 3, \"new\": 0")) ==
        OCLTUNE_NEWER_FILE);
  CHECK(status_of(replaced(text, "0.25", "-1")) == OCLTUNE_DAMAGED_FILE);
  CHECK(status_of(replaced(text, "\"WAY\": \"passes\"", "\"WAY\": [1]")) == OCLTUNE_DAMAGED_FILE);
  CHECK(status_of(replaced(text, "\"type\": \"", "\"type\": \"a ")) == OCLTUNE_DAMAGED_FILE);
  ocltune_bests* bests = nullptr;
  CHECK(ocltune_open_file(source_path("tests").c_str(), &bests) == OCLTUNE_CANNOT_READ);
  CHECK(ocltune_open_file(nullptr, &bests) == OCLTUNE_BAD_ARGUMENT);
  CHECK(bests == nullptr);
}

TEST_CASE("damage anywhere in the file gives a code or a plan, and no other exception") {
  const std::string text = sample_file();
  for (std::size_t at = 0; at + 2 < text.size(); ++at) {
    CHECK(status_of(text.substr(0, at)) == OCLTUNE_DAMAGED_FILE);
    for (const char damage : {'0', '"', 'x', '-'}) {
      CHECK_NOTHROW(status_of(std::string(text).replace(at, 1, 1, damage)));
    }
  }
}

TEST_CASE("threads share one file, through more sizes than it remembers") {
  const TunedBests bests = TunedBests::from_text(sample_file());
  cl_device_id device = first_device();
  std::atomic<int> wrong = 0;
  const auto work = [&] {
    for (std::size_t n = 1; n <= 5000; ++n) {
      const TunedPlan plan =
          bests.look_up("sample", sample_source, device, {{"n", static_cast<double>(n)}});
      const ocltune_launch& launch = plan.launches()[0];
      if (launch.global[0] != n || launch.local[0] != (n % 8 == 0 ? 8 : 1)) ++wrong;
    }
  };
  { const std::jthread first(work), second(work), third(work); }
  CHECK(wrong == 0);
}

TEST_CASE("a file's bytes depend only on its entries") {
  std::vector<BestEntry> entries = {entry(gpu("Two"), config(8)), entry(gpu("One"), config(64), 64),
                                    entry(gpu("One"), config(512))};
  entries[0].rivals = {{to_text(config(64)), 1.25}, {to_text(config(512)), std::nullopt}};
  entries[1].speedup = {2.0 / 3, 0.1, 7.123456};
  const std::string text = bests_file_text(entries);
  std::ranges::reverse(entries);
  CHECK(bests_file_text(entries) == text);
  CHECK(bests_file_text(parse_bests_file(text).at(0)) == text);
  CHECK(text.find("\"plan\"") == text.rfind("\"plan\""));
}

}  // namespace
}  // namespace ocltune::testing
