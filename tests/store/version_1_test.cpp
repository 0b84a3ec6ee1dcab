#include <doctest/doctest.h>

#include <filesystem>

#include "ocltune/base/files.hpp"
#include "ocltune/problem/problem_file.hpp"
#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/runtime/hash.hpp"
#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/store/deploy/transfer.hpp"
#include "support/paths.hpp"

namespace ocltune::testing {
namespace {

/// Version 1 tuned tail.json at n=1001, where MODE=1 fails, and at n=4096, where it wins. Its
/// tuning of overflow.json ended with an infinite speedup.
struct Project : TemporaryFolder {
  Project() { std::filesystem::copy(source_path("tests/fixtures/version-1"), path()); }
  Problem tail(std::int64_t n = 4096) const {
    return read_problem_file(path("tail.json"), {{"n", n}});
  }
};

template <typename Source>
std::string offer(const Problem& problem, const DeviceInfo& device, Source& source) {
  const Choice choice = find_best(problem, device, source);
  return match_name(choice.match) + (" " + choice.config.at("MODE").text());
}

TEST_CASE("bests of version 1 serve where they were tuned and checked") {
  const Project project;
  Store store(project.path("store.db"));
  const DeviceInfo device = store.bests("tail").at(0).device;
  const auto check_offers = [&](auto& source) {
    CHECK(offer(project.tail(), device, source) == "exact 1");
    CHECK(offer(project.tail(1001), device, source) == "exact 0");
    CHECK(offer(project.tail(4095), device, source) == "other_size 0");
    CHECK(find_best(project.tail(1000), device, source).match == Match::other_size);
  };
  check_offers(store);
  const std::vector<BestEntry> released = read_bests_file(project.path("bests.json"));
  check_offers(released);
  const std::vector<BestEntry> rewritten = bests_in_text(bests_file_text(store.bests()));
  check_offers(rewritten);

  export_bests(store, stored_bests(project.tail(), store), {project.path("bests.json")});
  const std::vector<BestEntry> merged = read_bests_file(project.path("bests.json"));
  CHECK(merged.size() == 2);
  check_offers(merged);
  adopt_version_1_bests(project.tail(), store);
  CHECK(store.bests("tail").size() == 2);
  CHECK(store.best_in_place_of(blank_entry(project.tail(), device)));
  check_offers(store);
}

TEST_CASE("trials of version 1 are found, resumed, and count as evidence") {
  const Project project;
  Store store(project.path("store.db"));
  const BestEntry entry = store.bests("tail").at(0);
  const Study study = study_of(project.tail(), entry.device);
  REQUIRE(store.trials(study).size() == 2);
  store.record(study, {.config = {{"MODE", 2}}, .time_ms = 1});
  CHECK(store.trials(study).size() == 3);
  CHECK(store.studies("tail").size() == 2);
  CHECK(offer(project.tail(), entry.device, store) == "exact 1");
  REQUIRE(entry.failures->size() == 1);
  CHECK(to_text(entry.failures->front().sizes) == "n=1001");
}

TEST_CASE("an edit makes a best of version 1 stale too") {
  const Project project;
  Store store(project.path("store.db"));
  project.write("x.bin", std::string(16, '\0'));
  const DeviceInfo device = store.bests("tail").at(0).device;
  CHECK(offer(project.tail(), device, store) == "default 0");
  CHECK(store.trials(study_of(project.tail(), device)).empty());
}

TEST_CASE("a store with an infinite speedup opens again") {
  const Project project;
  Store store(project.path("store.db"));
  const Problem problem = read_problem_file(project.path("overflow.json"));
  const DeviceInfo host = store.bests("overflow").at(0).device;
  CHECK(to_text(find_best(problem, host, store).config) == "X=2");
  CHECK(store.trials(study_of(problem, host)).size() == 2);
}

TEST_CASE("a new Linux kernel in a device's name orphans nothing") {
  const Project project;
  const auto named = [](const std::string& release) {
    return "AMD Radeon RX 6800 (radeonsi, navi21, LLVM 15.0.6, DRM " + release + ")";
  };
  // The fixture becomes one that version 1 would have written on that device.
  DeviceInfo device;
  {
    const Project copy;
    device = Store(copy.path("store.db")).bests("tail").at(0).device;
  }
  const std::string old_name = named("3.49, 6.1.0-13-amd64");
  const Study own = study_of(project.tail(), device);
  const auto key_on = [&](const std::string& name) {
    std::string identity = device.identity();
    identity.replace(identity.find(device.name), device.name.size(), name);
    return content_hash(own.version_1.head + content_hash("n=4096") + content_hash(identity) +
                        content_hash(device.driver) + own.version_1.tail);
  };
  Database old(project.path("store.db"));
  old.run("UPDATE studies SET key = ? WHERE key = ?", {key_on(old_name), key_on(device.name)});
  old.run("UPDATE studies SET device = replace(device, ?, ?)", {device.name, old_name});
  old.run("UPDATE bests SET entry = replace(entry, ?, ?)", {device.name, old_name});
  old.run("INSERT INTO limits (device, driver, figures) VALUES (replace(?, ?, ?), ?, '{\"x\": 1}')",
          {device.identity(), device.name, old_name, device.driver});

  Store store(project.path("store.db"));
  device.name = named("3.57, 6.8.0-45-generic");
  CHECK(offer(project.tail(), device, store) == "exact 1");
  CHECK(store.trials(study_of(project.tail(), device)).size() == 2);
  CHECK(store.limits(device));
}

}  // namespace
}  // namespace ocltune::testing
