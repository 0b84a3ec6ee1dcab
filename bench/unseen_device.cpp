// Leaves each GPU out of a kernel's recordings, and scores what the look-up then offers it,
// against borrowing one other GPU's winner. A score is the optimum's time over the offer's,
// and 0 where the offer fails.
// Usage: unseen_device TRIALS RECORDING RECORDING...   (0 trials: tune exhaustively)
#include <fmt/format.h>

#include <algorithm>

#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/runtime/look_up.hpp"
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

void leave_out(const Gpu& unseen, const std::vector<Gpu>& gpus, std::size_t trials) {
  std::vector<const Gpu*> known;
  for (const Gpu& gpu : gpus) {
    if (&gpu != &unseen) known.push_back(&gpu);
  }
  double offered = 0;
  double borrowed = 0;
  int orders = 0;
  // The order matters: a device need not have measured the winner of a later one.
  do {
    std::vector<BestEntry> entries;
    for (const Gpu* gpu : known) entries.push_back(tune_on(*gpu, entries, trials, orders));
    const ProblemBests shipped = parse_bests_file(bests_file_text(entries)).at(0);
    offered += score(unseen.recording, look_up(shipped[0].plan, unseen.device, shipped).config);
    for (const BestEntry& entry : entries) {
      borrowed += score(unseen.recording, entry.config) / static_cast<double>(entries.size());
    }
    ++orders;
  } while (std::ranges::next_permutation(known).found);
  fmt::print("{:<34} look-up {:.3f}   one other's winner {:.3f}\n", unseen.device.name,
             offered / orders, borrowed / orders);
}

}  // namespace
}  // namespace ocltune

int main(int argc, char** argv) {
  if (argc < 4) {
    fmt::print(stderr, "Usage: unseen_device TRIALS RECORDING RECORDING...\n");
    return 2;
  }
  std::vector<ocltune::Gpu> gpus;
  std::transform(argv + 2, argv + argc, std::back_inserter(gpus), ocltune::read_gpu);
  for (const ocltune::Gpu& unseen : gpus) ocltune::leave_out(unseen, gpus, std::stoul(argv[1]));
}
