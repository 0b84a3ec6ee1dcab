#include "ocltune/runtime/look_up.hpp"

#include <doctest/doctest.h>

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

TEST_CASE("another size gets the nearest winner that is allowed there and was verified twice") {
  Entries entries = {entry(gpu("One"), config(8), 64), entry(gpu("One"), config(512), 65536)};
  CHECK(found(entries, gpu("One"), 1024) == "other_size 8");
  CHECK(found(entries, gpu("One"), 8192) == "other_size 512");
  CHECK(found(entries, gpu("One"), 65536 + 8) == "other_size 8");
  CHECK(found(entries, gpu("One"), 1001) == "default 1");

  entries[0].checked_sizes = {{{"n", 64}}};
  entries[1].checked_sizes.clear();
  CHECK(found(entries, gpu("One"), 64) == "exact 8");
  CHECK(look_up(sample_plan(), gpu("One"), entries).reason.find("second size") !=
        std::string::npos);
  CHECK(found(entries, gpu("Two")) == "default 1");
}

TEST_CASE("a winner that failed at another size is not lent") {
  Entries entries = {entry(gpu("One"), config(8), 64), entry(gpu("One"), config(64), 65536)};
  entries[1].rivals[to_text(config(8))] = std::nullopt;
  CHECK(found(entries, gpu("One"), 128) == "other_size 64");
  CHECK(found(entries, gpu("One"), 64) == "exact 8");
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
