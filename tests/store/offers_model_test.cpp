#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <random>
#include <set>

#include "ocltune/base/files.hpp"
#include "ocltune/problem/problem_file.hpp"
#include "ocltune/runtime/problem_choice.hpp"
#include "ocltune/store/deploy/known_bests.hpp"
#include "ocltune/store/deploy/transfer.hpp"

namespace ocltune::testing {
namespace {

constexpr std::array<std::int64_t, 10> sizes = {32,   100,  256,  1000, 1001,
                                                2048, 3072, 4096, 5000, 8192};
constexpr int modes = 7;

/// What can be edited in the problem.
struct Version {
  bool is_strict = false;
  bool has_other_header = false;
  int default_mode = 0;
  std::int64_t check_size = 256;
};

/// The kernel's faults.
bool is_right(int mode, std::int64_t n, const Version& version) {
  const std::array<bool, modes> right = {true,
                                         n % 8 == 0,
                                         n <= 4096,
                                         n >= 256,
                                         std::has_single_bit(static_cast<std::uint64_t>(n)),
                                         !version.is_strict,
                                         !version.has_other_header};
  return right.at(mode);
}

const DeviceInfo device{.name = "Card",
                        .platform = "Maker",
                        .driver = "1",
                        .type = "gpu",
                        .properties = {{"device.type", "gpu"},
                                       {"device.max_compute_units", 8},
                                       {"device.max_work_group_size", 64},
                                       {"device.global_mem_size", 1 << 30},
                                       {"device.local_mem_size", 1 << 15}}};

/// Two machines with one kind of device share a project and its file of bests. A tuning stores
/// what a real one would find, but runs nothing.
class Model {
 public:
  explicit Model(unsigned seed) : random_(seed) { write_problem(); }

  /// Returns how many tuned configurations were offered at other sizes.
  int run(int steps) {
    for (int step = 0; step < steps; ++step) {
      const std::size_t machine = pick(2);
      const std::size_t action = pick(10);
      if (action < 4) tune(machine);
      if (action == 4) edit();
      if (action == 5 || action == 6) export_and_look_up(stores_.at(machine));
      if (action == 7 && has_file_)
        import_bests(stores_.at(machine), read_bests_file(file_), pick(2) == 0);
      if (action == 8) forget(stores_.at(machine));
      for (int look = 0; look < 3; ++look) look_up_in_store(machine);
    }
    return borrowed_;
  }

 private:
  std::size_t pick(std::size_t count) { return random_() % count; }
  Problem problem(std::int64_t n) const {
    return read_problem_file(folder_.path("p.json"), {{"n", n}});
  }
  std::array<std::int64_t, 4> result_key(int mode, std::int64_t n) const {
    return {mode, n, version_.is_strict, version_.has_other_header};
  }

  void write_problem() const {
    folder_.write("k.cl", "#include <scale.h>\nkernel void k(global float* y) { y[0] = MODE; }");
    folder_.write("inc/scale.h", version_.has_other_header ? "#define SCALE 3" : "#define SCALE 2");
    folder_.write("p.json",
                  fmt::format(R"json({{
      "source": "k.cl", "sizes": {{"n": 32}}, "parameters": {{"MODE": "range({})"}}, "default": {{"MODE": {}}},
      "buffers": {{"y": {{"type": "float", "count": "n", "output": true, "tolerance": {}, "expect": {{"formula": "1"}}}}}},
      "launches": [{{"kernel": "k", "args": ["y"], "global": "n", "options": "-Iinc"}}]}})json",
                              modes, version_.default_mode, version_.is_strict ? 0 : 0.1));
  }

  void edit() {
    const std::size_t what = pick(4);
    if (what == 0) version_.is_strict = !version_.is_strict;
    if (what == 1) version_.has_other_header = !version_.has_other_header;
    if (what == 2) version_.default_mode = static_cast<int>(pick(modes));
    if (what == 3) version_.check_size = sizes.at(pick(sizes.size()));
    write_problem();
  }

  void tune(std::size_t machine) {
    const std::int64_t n = sizes.at(pick(sizes.size()));
    const Problem tuned = problem(n);
    const Study study = study_of(tuned, device);
    BestEntry entry = blank_entry(tuned, device);
    entry.default_config = {{"MODE", version_.default_mode}};
    for (const int mode :
         {0, version_.default_mode, static_cast<int>(pick(modes)), static_cast<int>(pick(modes))}) {
      Trial trial{.config = {{"MODE", mode}}, .time_ms = 1.0 + static_cast<double>(pick(5))};
      for (const std::int64_t size : {n, version_.check_size}) {
        if (trial.status != Status::ok || is_right(mode, size, version_)) continue;
        trial = {trial.config, Status::wrong_result};
        if (size != n) trial.failed_sizes = Scope{{"n", size}};
        seen_to_fail_.at(machine).insert(result_key(mode, size));
      }
      stores_.at(machine).record(study, trial);
      if (trial.status != Status::ok) continue;
      if (mode == version_.default_mode) entry.default_time_ms = trial.time_ms;
      entry.config = trial.config;
      entry.time_ms = *trial.time_ms;
    }
    const auto winner = static_cast<int>(entry.config.at("MODE").integer());
    entry.checked_sizes = {{{"n", version_.check_size}}};
    for (const std::int64_t derived : {n / 4, n / 2 | 1, 4 * n}) {
      (is_right(winner, derived, version_) ? entry.checked_sizes : entry.failed_sizes)
          .push_back({{"n", derived}});
    }
    stores_.at(machine).put_best(entry);
  }

  void forget(Store& store) {
    for (const BestEntry& entry : store.bests()) {
      if (pick(2) == 0) store.remove_best(entry);
    }
  }

  /// An untuned default may be wrong, so long as nobody has seen that.
  template <typename LookUp>
  void check_offer(std::int64_t n, const std::set<std::array<std::int64_t, 4>>& seen_to_fail,
                   LookUp look_up) {
    Choice choice;
    try {
      choice = look_up();
    } catch (const Error&) {
      CHECK(version_.default_mode != 0);
      return;
    }
    const auto mode = static_cast<int>(choice.config.at("MODE").integer());
    INFO("n=", n, " MODE=", mode, " ", match_text(choice));
    CHECK((!choice.entry || is_right(mode, n, version_)));
    CHECK_FALSE(seen_to_fail.contains(result_key(mode, n)));
    if (choice.match == Match::other_size && mode != 0) ++borrowed_;
  }

  void look_up_in_store(std::size_t machine) {
    const std::int64_t n = sizes.at(pick(sizes.size()));
    const Problem asked = problem(n);
    check_offer(n, seen_to_fail_.at(machine),
                [&] { return find_best(asked, device, stores_.at(machine)); });
  }

  /// As the run-time library does, which has nothing but the file and the source.
  void export_and_look_up(Store& store) {
    has_file_ = export_bests(store, store.bests(), {file_}).is_written || has_file_;
    if (!has_file_) return;
    const ChosenProblem chosen = choose_problem(parse_bests_file(read_text(file_, mebibyte)), "p",
                                                source_hash(problem(32).source));
    if (!chosen.why_untuned.empty()) return;
    for (const std::int64_t n : sizes) {
      Plan plan = chosen.entries.at(0).plan;
      plan.sizes = {{"n", n}};
      check_offer(n, {}, [&] { return look_up(plan, device, chosen.entries); });
    }
  }

  std::mt19937 random_;
  TemporaryFolder folder_;
  std::string file_ = folder_.path("bests.json");
  bool has_file_ = false;
  std::array<Store, 2> stores_{Store(folder_.path("a.db")), Store(folder_.path("b.db"))};
  std::array<std::set<std::array<std::int64_t, 4>>, 2> seen_to_fail_;
  Version version_;
  int borrowed_ = 0;
};

TEST_CASE(
    "no sequence of tuning, editing, exporting, importing and forgetting gives a wrong offer") {
  int borrowed = 0;
  for (unsigned seed = 0; seed < 4; ++seed) {
    INFO("seed ", seed);
    borrowed += Model(seed).run(40);
  }
  CHECK(borrowed > 20);
}

}  // namespace
}  // namespace ocltune::testing
