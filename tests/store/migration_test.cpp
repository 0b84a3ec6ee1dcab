#include <doctest/doctest.h>

#include <filesystem>
#include <fstream>
#include <future>
#include <vector>

#include "ocltune/base/files.hpp"
#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/store/store.hpp"
#include "support/paths.hpp"

namespace ocltune::testing {
namespace {

namespace fs = std::filesystem;

struct OldStore {
  OldStore() { fs::copy_file(source_path("tests/fixtures/store-v1.db"), file); }
  std::int64_t version() const { return Database(file).integer("PRAGMA user_version"); }
  std::size_t trials() const {
    Store store(file);
    return store.trials(store.studies("transpose").at(0)).size();
  }

  TemporaryFolder folder;
  fs::path file = folder.path() / "store.db";
};

TEST_CASE("a migrated study keeps a preference, for other problems on its platform") {
  const OldStore old;
  Store store(old.file);
  const Study stored = store.studies("transpose").at(0);
  store.put_preference(stored, {0.5F, -2});
  CHECK(store.preferences(stored, 9).empty());
  Study other = stored;
  other.name = "blur";
  CHECK(store.preferences(other, 9) == std::vector<std::vector<float>>{{0.5F, -2}});
  other.device.platform = "Another";
  CHECK(store.preferences(other, 9).empty());
}

TEST_CASE("a store of version 1 is migrated whole, also by several at once") {
  const OldStore old;
  const auto stored = Database(old.file).integer("SELECT count(*) FROM trials");
  REQUIRE(stored > 0);
  std::vector<std::future<std::size_t>> readers(4);
  for (auto& reader : readers)
    reader = std::async(std::launch::async, [&] { return old.trials(); });
  for (auto& reader : readers) CHECK(reader.get() == stored);
  CHECK(old.version() == 2);
  CHECK(Store(old.file).bests().size() == 1);
}

TEST_CASE("a store and a file of bests of version 2 open whole") {
  const TemporaryFolder folder;
  fs::copy_file(source_path("tests/fixtures/store-v2.db"), folder.path("store.db"));
  Store store(folder.path("store.db"));
  std::size_t trials = 0;
  for (const Study& study : store.studies("tail")) trials += store.trials(study).size();
  CHECK(trials >= 3);
  for (const auto& entries :
       {store.bests(), read_bests_file(source_path("tests/fixtures/bests-v2.json"))}) {
    REQUIRE(entries.size() == 2);
    for (const BestEntry& entry : entries) {
      CHECK(entry.config.at("MODE") == 0);
      REQUIRE(entry.failures);
      CHECK(entry.failures->at(0).config.at("MODE") == 1);
    }
  }
}

TEST_CASE("a migration that fails changes nothing") {
  const OldStore old;
  Database(old.file).run("ALTER TABLE trials RENAME COLUMN detail TO other");
  const std::string before = read_bytes(old.file, mebibyte);
  CHECK_THROWS_AS(Store{old.file}, Error);
  CHECK(read_bytes(old.file, mebibyte) == before);
}

TEST_CASE("a read-only store of version 1 reads, and refuses writes") {
  const OldStore old;
  // Permissions do not stop root, but SQLite never writes a file with a later write version.
  std::fstream(old.file, std::ios::in | std::ios::out | std::ios::binary).seekp(18).put(3);
  Store store(old.file);
  CHECK(old.trials() > 0);
  const BestEntry entry = store.bests().at(0);
  CHECK_THROWS_WITH_AS(store.put_best(entry), doctest::Contains("readonly"), Error);
  CHECK(old.version() == 1);
}

TEST_CASE("a trial keeps its sizes and the metrics of each run") {
  const TemporaryFolder folder;
  Store store(folder.path() / "store.db");
  const Study study{.key = "key", .name = "name", .sizes = {{"n", 8}}, .device = {.type = "host"}};
  const std::vector<Scope> runs = {{{"time_ms", 2.5}, {"joules", 7}}, {{"time_ms", 1.5}}};
  store.record(study, {.config = {{"X", 1}}, .time_ms = 1.5, .runs = runs});
  const Trial trial = store.trials(study).at(0);
  CHECK(trial.sizes == study.sizes);
  CHECK(trial.runs == runs);
}

}  // namespace
}  // namespace ocltune::testing
