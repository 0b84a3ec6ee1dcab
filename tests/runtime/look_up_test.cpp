#include "ocltune/runtime/look_up.hpp"

#include <doctest/doctest.h>

#include <algorithm>

#include "ocltune/runtime/size_rule.hpp"
#include "ocltune/space/error.hpp"
#include "sample_bests.hpp"

namespace ocltune::testing {
namespace {

using Entries = std::vector<BestEntry>;

/// "exact 64": the match and the chosen GROUP.
std::string found(const Entries& entries, const DeviceInfo& device, std::int64_t n = 1024) {
  const Choice choice = look_up(sample_plan(n), device, entries);
  return match_name(choice.match) + (" " + choice.config.at("GROUP").text());
}

DeviceInfo with(DeviceInfo device, const std::string& property, const Value& value) {
  device.properties["device." + property] = value;
  return device;
}

TEST_CASE("look-up goes from the exact entry down to the default") {
  DeviceInfo old_driver = gpu("One");
  old_driver.driver = "0.9";
  Entries entries = {entry(gpu("Two", 20), config(8, 2)), entry(old_driver, config(8)),
                     entry(gpu("One"), config(512), 4096), entry(gpu("One"), config(64))};
  for (const char* expected :
       {"exact 64", "other_size 512", "other_driver 8", "similar_device 8"}) {
    CHECK(found(entries, gpu("One")) == expected);
    entries.pop_back();
  }
  CHECK(found(entries, gpu("One")) == "default 1");
}

TEST_CASE("another size gets the nearest winner that is allowed there and was verified around it") {
  Entries entries = {entry(gpu("One"), config(8), 64), entry(gpu("One"), config(512), 65536)};
  CHECK(found(entries, gpu("One"), 1024) == "other_size 8");
  CHECK(found(entries, gpu("One"), 8192) == "other_size 512");
  CHECK(found(entries, gpu("One"), 65536 + 8) == "other_size 8");
  CHECK(found(entries, gpu("One"), 1001) == "default 1");

  entries[0].checked_sizes = {{{"n", 64}}};
  entries[1].checked_sizes.clear();
  CHECK(found(entries, gpu("One"), 64) == "exact 8");
  CHECK(look_up(sample_plan(), gpu("One"), entries).reason.find("verified only at n=64") !=
        std::string::npos);
  CHECK(found(entries, gpu("Two")) == "default 1");
}

TEST_CASE("another size needs the range, the divisibility and the shape that passed") {
  const auto limit = [](std::int64_t rows, std::int64_t cols,
                        const std::vector<std::pair<int, int>>& passed) {
    std::vector<Scope> scopes(passed.size());
    std::ranges::transform(passed, scopes.begin(), [](const auto& sizes) {
      return Scope{{"rows", sizes.first}, {"cols", sizes.second}};
    });
    return beyond_checks({{"rows", rows}, {"cols", cols}}, scopes).value_or("");
  };
  CHECK(limit(77, 99, {{64, 128}, {257, 128}, {64, 33}}).empty());
  CHECK(limit(77, 64, {{64, 128}, {257, 128}}).ends_with("at cols=128"));
  CHECK(limit(258, 128, {{64, 128}, {257, 128}}).ends_with("rows from 64 to 257"));
  CHECK(limit(68, 1, {{64, 1}, {200, 1}}).ends_with("multiple of 8"));
  CHECK(limit(192, 1, {{64, 1}, {256, 1}}).ends_with("power of two"));
  CHECK(limit(64, 99, {{64, 64}, {99, 99}}).ends_with("cols equals rows"));
}

TEST_CASE("a failure amid the sizes that passed keeps a winner to those sizes") {
  Entries entries = {entry(gpu("One"), config(8), 64), entry(gpu("One"), config(64), 65536)};
  SUBCASE("as version 1 recorded it") { entries[1].rivals[to_text(config(8))] = std::nullopt; }
  SUBCASE("at a derived size") { entries[0].failed_sizes = {{{"n", 4096}}}; }
  SUBCASE("on another device") {
    entries[1].failures = std::make_shared<const std::vector<KnownFailure>>(
        1, KnownFailure{gpu("Two"), config(8), {{"n", 64}}, "bad_write"});
  }
  CHECK(found(entries, gpu("One"), 128) == "other_size 64");
  CHECK(found(entries, gpu("One"), 64) == "exact 8");
}

TEST_CASE("a later pass disproves a failure to launch, but not a wrong result") {
  const auto after = [](const char* status, const char* measured_at) {
    const std::vector<KnownFailure> failures = {
        {gpu("One"), config(8), {{"n", 1024}}, status, false, measured_at}};
    return look_up(sample_plan(), gpu("One"), Entries{entry(gpu("One"), config(8))}, failures)
        .match;
  };
  CHECK(after("launch_error", "2024") == Match::exact);
  CHECK(after("launch_error", "2026") == Match::default_config);
  CHECK(after("wrong_result", "2024") == Match::default_config);
}

TEST_CASE("a default with a fault is offered only at sizes like those at which it passed") {
  Entries entries = {entry(gpu("One"), config(1), 1024)};
  entries[0].checked_sizes = {{{"n", 96}}};
  entries[0].failed_sizes = {{{"n", 75}}};
  CHECK(found(entries, gpu("One"), 32000) == "default 1");
  CHECK_THROWS_AS(found(entries, gpu("One"), 1001), Error);
  entries[0].failed_sizes = {{{"n", 4096}}};
  CHECK_THROWS_AS(found(entries, gpu("One"), 32000), Error);
}

TEST_CASE("a winner whose outputs were not checked is offered only at its own sizes") {
  Entries entries = {entry(gpu("One"), config(8))};
  entries[0].outputs_checked = false;
  CHECK(match_text(look_up(sample_plan(), gpu("One"), entries)).ends_with("not checked)"));
  CHECK(found(entries, gpu("One"), 512) == "default 1");
}

TEST_CASE("Mesa's names tell the compiler apart, but not the Linux kernel") {
  const auto match = [](const char* tuned, const char* now) {
    const Match found =
        look_up(sample_plan(), gpu(now), Entries{entry(gpu(tuned), config(8))}).match;
    CHECK((gpu(tuned).identity() == gpu(now).identity()) == (found == Match::exact));
    return found;
  };
  const char* tuned = "AMD Radeon (radeonsi, navi21, LLVM 15.0.6, DRM 3.49, 6.1.0-13-amd64)";
  CHECK(match(tuned, "AMD Radeon (radeonsi, navi21, LLVM 15.0.6, DRM 3.57, 6.8.0)") ==
        Match::exact);
  CHECK(match(tuned, "AMD Radeon (radeonsi, navi21, LLVM 17.0.1, DRM 3.57, 6.8.0)") ==
        Match::other_driver);
  CHECK(match(tuned, "AMD Radeon (radeonsi, navi22, LLVM 15.0.6, DRM 3.49, 6.8.0)") ==
        Match::similar_device);
  CHECK(match("RX 580 (POLARIS10, DRM 3.35.0, 5.4.0-42-generic, LLVM 10.0.0)",
              "RX 580 (POLARIS10, DRM 3.40.0, 5.11.0-27-generic, LLVM 10.0.0)") == Match::exact);
  CHECK(match("AMD TONGA (DRM 3.19.0 / 4.14.0, LLVM 5.0.0)",
              "AMD TONGA (DRM 3.23.0 / 4.15.0, LLVM 5.0.0)") == Match::exact);
}

TEST_CASE("values that the problem no longer has are not offered") {
  CHECK(found({entry(gpu("One"), config(16))}, gpu("One")) == "default 1");
  CHECK(found({entry(gpu("One"), {{"GROUP", 8}})}, gpu("One")) == "default 1");
}

TEST_CASE("nothing is offered beyond the device's limits") {
  Entries entries = {entry(gpu("One"), config(512, 40))};
  const DeviceInfo other = gpu("Two");
  CHECK(found(entries, other) == "similar_device 512");
  CHECK(found(entries, with(other, "max_work_group_size", 256)) == "default 1");
  CHECK(found(entries, with(other, "max_work_item_sizes", Value::List{256, 1, 1})) == "default 1");
  CHECK(found(entries, with(other, "local_mem_size", 32 << 10)) == "default 1");
  entries[0].local_bytes = 64 << 10;
  CHECK(found(entries, other) == "default 1");
  CHECK_THROWS_AS(found(entries, with(other, "local_mem_size", 512)), Error);
}

TEST_CASE("a device is known by its hardware") {
  const Entries entries = {entry(gpu("Maker(R) Card(TM) 7"), config(64))};
  CHECK(found(entries, gpu("maker  card 7")) == "exact 64");
  CHECK(found(entries, gpu("Maker Card 7", 60)) == "similar_device 64");
  CHECK(found(entries, with(gpu("Maker Card 7"), "global_mem_size", std::int64_t{80} << 30)) ==
        "similar_device 64");

  DeviceInfo renamed = gpu("gfx7");
  CHECK(found(entries, renamed) == "similar_device 64");
  renamed.driver = "2.0";
  renamed.platform = "Maker OpenCL";
  CHECK(found(entries, renamed) == "other_driver 64");
  CHECK(found(entries, with(renamed, "max_clock_frequency", 900)) == "similar_device 64");
  renamed.type = "cpu";
  CHECK(found(entries, renamed) == "default 1");
}

TEST_CASE("an unseen device gets what loses least on the known ones") {
  Entries entries = {entry(gpu("One"), config(8)), entry(gpu("Two"), config(512))};
  entries[0].rivals = {{to_text(config(512)), 1.4}};
  entries[1].rivals = {{to_text(config(8)), 5}};
  CHECK(found(entries, gpu("Three")) == "similar_device 512");

  for (BestEntry& known : entries) known.rivals[to_text(config(64))] = 1.05;
  CHECK(found(entries, gpu("Three")) == "similar_device 64");
  // It won nowhere, so it was verified at no other size, and its local memory is unknown.
  CHECK(found(entries, gpu("Three"), 2048) == "similar_device 512");
  CHECK(found(entries, with(gpu("Three"), "local_mem_size", 32 << 10)) == "similar_device 512");
}

}  // namespace
}  // namespace ocltune::testing
