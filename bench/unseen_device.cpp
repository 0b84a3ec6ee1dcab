// Leaves each GPU out of a kernel's recordings, and scores what an application runs there: after
// its first calls have tried the shipped candidates, by the look-up alone, and with one other GPU's
// winner. A score is the optimum's time over that configuration's, and 0 where it fails.
// Usage: unseen_device TRIALS RECORDING...   (0 trials: tune exhaustively)
// Recordings are named KERNEL-GPU, and those of one kernel are taken together.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/runtime/look_up.hpp"
#include "ocltune/runtime/online/candidates.hpp"
#include "ocltune/tuner/replay/replay.hpp"
#include "ocltune/tuner/tuning/rivals.hpp"

namespace ocltune {
namespace {

struct Gpu {
  DeviceInfo device;
  Recording recording;
};

Gpu read_gpu(const std::filesystem::path& file) {
  return {{.name = file.filename(),
           .type = "gpu",
           .properties = {{"device.max_compute_units", 1},
                          {"device.global_mem_size", 1},
                          {"device.local_mem_size", 1}}},
          read_recording(file)};
}

Plan plan_of(const Space& space) {
  Plan plan{.name = "kernel"};
  for (const auto& [name, values] : space.parameters()) {
    plan.space.parameters.push_back({name, Expression::constant(values)});
  }
  return plan;
}

/// As `tune` would on a machine that has imported `earlier`.
BestEntry tune_on(const Gpu& gpu, const std::vector<BestEntry>& earlier, std::size_t trials,
                  std::uint64_t seed) {
  const Space& space = gpu.recording.space;
  const std::vector<Observation>& all_rows = gpu.recording.rows;
  std::vector<Observation> rows = all_rows;
  if (trials > 0) {
    ReplaySettings settings{.budget = {.trials = trials}, .seed = seed};
    for (const BestEntry& entry : earlier) {
      settings.priors.push_back(as_prior(to_recording(trials_of(entry)), space));
    }
    const ReplayRun run = replay(gpu.recording, settings).front();
    rows.clear();
    for (const std::size_t row : run.rows) rows.push_back(all_rows[row]);
  }
  const Observation best = std::ranges::min(rows, {}, [](const Observation& row) {
    return std::pair(row.status != Status::ok, row.value);
  });
  std::map<std::string, std::optional<double>> slowdowns;
  for (const Observation& row : rows) {
    if (row.point == best.point) continue;
    std::optional<double>& slowdown = slowdowns[to_text(space.config(row.point))];
    if (row.status == Status::ok) slowdown = row.value / best.value;
  }
  return {.plan = plan_of(space),
          .device = gpu.device,
          .config = space.config(best.point),
          .time_ms = best.value,
          .rivals = choose_rivals(slowdowns, earlier)};
}

double score(const Recording& recording, const Config& config) {
  const std::optional<Point> point = recording.space.point(config);
  for (const Observation& row : recording.rows) {
    if (row.point == point && row.status == Status::ok) return *optimum_ms(recording) / row.value;
  }
  return 0;
}

/// With the recording in place of the device. The default counts as too slow to matter.
double score_after_first_calls(const Gpu& unseen, const ProblemBests& shipped,
                               const Config& offered) {
  const Candidates candidates(shipped[0].plan, unseen.device, shipped, offered,
                              [](const Config&) { return true; });
  std::vector<OnlineTrial> trials;
  double leader = 0;
  while (const auto config = candidates.next(trials, [](const Config&) { return false; })) {
    const double speed = score(unseen.recording, *config);
    trials.push_back(
        {*config, speed, speed > least_online_lead * leader, speed > 0 ? "" : "failed"});
    if (trials.back().has_led) leader = speed;
  }
  return leader;
}

struct Means {
  double online = 0;
  double offered = 0;
  double borrowed = 0;
  int count = 0;

  void add(const Means& other) {
    online += other.online / other.count;
    offered += other.offered / other.count;
    borrowed += other.borrowed / other.count;
    ++count;
  }
  void print(const std::string& name) const {
    fmt::print("{:<34} after {} calls {:.3f}   look-up {:.3f}   one other's winner {:.3f}\n", name,
               most_online_trials, online / count, offered / count, borrowed / count);
  }
};

Means leave_out(const Gpu& unseen, const std::vector<Gpu>& gpus, std::size_t trials) {
  std::vector<const Gpu*> known;
  for (const Gpu& gpu : gpus) {
    if (&gpu != &unseen) known.push_back(&gpu);
  }
  Means scores;
  // The order matters: a device need not have measured the winner of a later one.
  do {
    std::vector<BestEntry> entries;
    for (const Gpu* gpu : known) entries.push_back(tune_on(*gpu, entries, trials, scores.count));
    const ProblemBests shipped = parse_bests_file(bests_file_text(entries)).at(0);
    const Config offered = look_up(shipped[0].plan, unseen.device, shipped).config;
    scores.online += score_after_first_calls(unseen, shipped, offered);
    scores.offered += score(unseen.recording, offered);
    for (const BestEntry& entry : entries) {
      scores.borrowed +=
          score(unseen.recording, entry.config) / static_cast<double>(entries.size());
    }
    ++scores.count;
  } while (std::ranges::next_permutation(known).found || scores.count < 2);
  scores.print(unseen.device.name);
  return scores;
}

}  // namespace
}  // namespace ocltune

int main(int argc, char** argv) {
  using namespace ocltune;
  if (argc < 4) {
    fmt::print(stderr, "Usage: unseen_device TRIALS RECORDING RECORDING...\n");
    return 2;
  }
  std::map<std::string, std::vector<Gpu>> kernels;
  for (const char* file : std::span(argv + 2, argv + argc)) {
    Gpu gpu = read_gpu(file);
    const std::string kernel = gpu.device.name.substr(0, gpu.device.name.find('-'));
    kernels[kernel].push_back(std::move(gpu));
  }
  Means all;
  for (const auto& [kernel, gpus] : kernels) {
    if (gpus.size() < 2) continue;
    for (const Gpu& unseen : gpus) all.add(leave_out(unseen, gpus, std::stoul(argv[1])));
  }
  all.print("mean");
}
