#include <dlfcn.h>
#include <doctest/doctest.h>

#include <filesystem>

#include "support/run_ocltune.hpp"

using namespace ocltune::testing;
namespace fs = std::filesystem;

TEST_CASE("a best of CLBlast serves the version that was loaded, whatever the header said") {
  const Workspace folder;
  void* library = dlopen("libclblast.so.1", RTLD_LAZY);
  REQUIRE(library != nullptr);
  Dl_info found{};
  REQUIRE(dladdr(dlsym(library, "CLBlastClearCache"), &found) != 0);
  fs::copy_file(found.dli_fname, folder.path("libclblast.so.1.99.0"));
  fs::create_symlink("libclblast.so.1.99.0", folder.path("libclblast.so.1"));
  const std::vector<std::string> newer = {"LD_LIBRARY_PATH=" + folder.path().string()};

  const auto result = [&](std::vector<std::string> words, const std::vector<std::string>& setting) {
    words.insert(words.end(), {"clblast-gemv", "--device", "cpu", "--size", "m=8,n=8"});
    return folder.result(words, setting);
  };
  result({"tune", "--budget", "1"}, {});
  CHECK(result({"best"}, {})["match"] == "exact");
  CHECK(result({"best"}, newer)["match"] == "default");
}
