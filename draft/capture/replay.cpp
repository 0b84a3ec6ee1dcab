#include "ocltune/draft/capture/replay.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ocltune/measure/pool/worker_pool.hpp"
#include "ocltune/problem/problem_file.hpp"
#include "ocltune/space/error.hpp"

namespace ocltune::capture {
namespace {

struct Mishap {
  Status status;
  std::string detail;
  std::size_t sample = 0;
};

class Replay {
 public:
  Replay(CapturedProblem& captured, CaptureFolder& folder, const std::filesystem::path& recording,
         PoolSettings settings)
      : captured_(captured),
        folder_(folder),
        recording_(recording),
        settings_(std::move(settings)) {
    settings_.workers = 1;
  }

  void settle() {
    if (captured_.traits.has_real_atomics) captured_.comparison = Comparison::close;
    if (captured_.traits.prints) captured_.not_tuned = "what the kernel prints cannot be checked";
    find_outputs();
    std::vector<ChosenSample>& samples = captured_.samples.chosen;
    while (const std::optional<Mishap> mishap = run()) {
      const bool differs = mishap->status == Status::wrong_result;
      // Data that were borrowed from another launch need not suit these scalars.
      if (mishap->sample > 0 && (!differs || samples[mishap->sample].after.empty())) {
        if (!finds_further_outputs(*mishap)) drop(mishap->sample);
      } else if (differs && captured_.comparison == Comparison::exact) {
        captured_.comparison = Comparison::close;
      } else if (differs && captured_.traits.has_atomics && captured_.unordered.empty()) {
        captured_.unordered = captured_.outputs;
      } else if (differs && captured_.comparison == Comparison::close) {
        give_up_comparing("its results differ from run to run, so no variant can be checked");
      } else {
        throw Error(fmt::format("it fails outside the program ({}): {}",
                                status_name(mishap->status), mishap->detail));
      }
    }
    if (!captured_.unordered.empty() && captured_.comparison == Comparison::close) tighten();
  }

 private:
  /// A list that is appended to holds exact numbers, and other outputs may well keep their order.
  void tighten() {
    if (!captured_.traits.has_real_atomics) {
      captured_.comparison = Comparison::exact;
      if (run()) captured_.comparison = Comparison::close;
    }
    if (captured_.unordered.size() < 2) return;
    for (const std::size_t region : captured_.outputs) {
      captured_.unordered.erase(region);
      if (run()) captured_.unordered.insert(region);
    }
  }

  /// With other scalars a kernel may write where it otherwise does not, as to a flag.
  bool finds_further_outputs(const Mishap& mishap) {
    const std::set<std::size_t> known = captured_.outputs;
    captured_.outputs.merge(writable_regions());
    if (captured_.outputs == known) return false;
    const std::optional<Mishap> next = run();
    if (!next || next->sample > mishap.sample) return true;
    captured_.outputs = known;
    return false;
  }

  /// Another group goes with its timed sample, and then gets a problem of its own.
  void drop(std::size_t at) {
    std::vector<ChosenSample>& samples = captured_.samples.chosen;
    const LaunchGroup* group = samples[at].group;
    if (samples[at].weight_ms > 0 && group != samples.front().group) {
      std::erase_if(samples, [&](const ChosenSample& sample) { return sample.group == group; });
    } else {
      samples.erase(samples.begin() + static_cast<std::ptrdiff_t>(at));
    }
  }

  void give_up_comparing(const std::string& reason) {
    captured_.comparison = Comparison::none;
    captured_.not_tuned = reason;
    captured_.samples.chosen.resize(1);
    captured_.outputs.merge(writable_regions());
  }

  std::set<std::size_t> writable_regions() const {
    std::set<std::size_t> regions;
    const Layout& layout = captured_.record.layout;
    for (std::size_t index = 0; index < layout.size(); ++index) {
      if (layout[index].is_memory() && !captured_.traits.parameters[index].is_read_only) {
        regions.insert(layout[index].region);
      }
    }
    return regions;
  }

  void find_outputs() {
    for (const RecordedSample& sample : captured_.samples.chosen) {
      for (std::size_t region = 0; region < sample.after.size(); ++region) {
        if (sample.before[region] != sample.after[region]) captured_.outputs.insert(region);
      }
    }
    if (!captured_.outputs.empty()) return;
    // The memory held the results already, as when a program compares two kernels. A buffer that
    // gets them back without its fill is an output.
    std::set<std::size_t> rewritten;
    for (const std::size_t region : writable_regions()) {
      captured_.outputs = captured_.unfilled = {region};
      if (!run()) rewritten.insert(region);
    }
    captured_.outputs = captured_.unfilled = rewritten;
    if (!rewritten.empty()) return;
    give_up_comparing("it changed no memory, so no variant can be checked");
    if (captured_.outputs.empty()) throw Error("it writes to no buffer or image");
  }

  std::optional<Mishap> run() const {
    folder_.add_data(captured_, recording_);
    const Problem problem = parse_problem(
        {captured_.record.kernel, problem_text(captured_), folder_.path(), captured_.source});
    WorkerPool pool(problem, settings_);
    const Config own = default_config(problem.plan, open_space(problem, pool.device()),
                                      constants_of(problem.plan.sizes, pool.device()));
    const Reply reply =
        pool.ask({.task = Request::Task::verify, .configs = {own}, .default_config = own});
    const Trial& trial = reply.trial;
    if (trial.status == Status::ok) return std::nullopt;
    Mishap mishap{trial.status, trial.detail};
    const auto failed = std::ranges::find(problem.check_sizes, trial.failed_sizes);
    if (failed != problem.check_sizes.end())
      mishap.sample = 1 + failed - problem.check_sizes.begin();
    return mishap;
  }

  CapturedProblem& captured_;
  CaptureFolder& folder_;
  const std::filesystem::path& recording_;
  PoolSettings settings_;
};

}  // namespace

void settle_by_replay(CapturedProblem& problem, CaptureFolder& folder,
                      const std::filesystem::path& recording, PoolSettings settings) {
  Replay(problem, folder, recording, std::move(settings)).settle();
}

}  // namespace ocltune::capture
