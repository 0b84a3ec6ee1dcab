#include "ocltune/device/location.hpp"

#include <doctest/doctest.h>

#include <filesystem>

#include "ocltune/base/files.hpp"

namespace ocltune {
namespace {

TEST_CASE("only a card with an enabled output drives a display") {
  const TemporaryFolder folder;
  const std::filesystem::path drm = folder.path("drm");
  CHECK_FALSE(has_enabled_output(drm, ""));
  std::filesystem::create_directory(drm);
  for (const auto& [card, state] : {std::pair("17", "enabled\n"), {"65", "disabled\n"}}) {
    const std::string output = "0000:" + std::string(card) + ":00.0/drm/card0/card0-DP-1";
    std::filesystem::create_directories(folder.path(output));
    folder.write(output + "/enabled", state);
    std::filesystem::create_directory_symlink(folder.path(output), drm / card);
  }
  CHECK(has_enabled_output(drm, "0000:17:00"));
  CHECK_FALSE(has_enabled_output(drm, "0000:65:00"));
  CHECK(has_enabled_output(drm, ""));
}

}  // namespace
}  // namespace ocltune
