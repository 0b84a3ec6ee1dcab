#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ocltune/base/files.hpp"
#include "ocltune/measure/worker/messages.hpp"
#include "ocltune/tuner/tuning/find_winners.hpp"

namespace ocltune::testing {

/// A run that a fake worker is asked for.
struct Run {
  /// The launcher's %w, or else the order of starting.
  std::size_t worker = 0;
  int x = 0;
  Request::Task task = Request::Task::measure;
  /// How many runs of this X came before it.
  std::size_t earlier = 0;
  /// It belongs to a race whose rounds are fixed in advance.
  bool is_comparison = false;
  std::string device_name;
};

enum class Fault { none, wrong_result, crash, hang, build_hangs, node_lost, node_silent };

/// What becomes of a run. A fault comes after `time_ms`.
struct Effect {
  double time_ms = 0;
  Fault fault = Fault::none;
};

/// Where a worker lands.
struct Node {
  std::string host = "here";
  std::string type = "cpu";
  std::string card = "0";
  bool drives_display = false;
  /// How long its launcher waits in a queue.
  double queued_ms = 0;
  bool is_unreachable = false;
  std::string device_name = "fake";
};

class FakeWorker;

/// Workers that follow the protocol, with and without a launcher, but only pretend to measure. Time
/// passes only while the coordinator waits. Their problem has X from 0 to 11, with the default 0.
class FakeSystem : public System {
 public:
  FakeSystem();

  /// Fastest at X=5, with 10 ms; the default takes 35 ms.
  static double usual_ms(int x) { return 10 + (x - 5) * (x - 5); }

  /// Starts the workers through a launcher, each on a host of its own.
  void use_cluster(std::size_t workers);
  TuneResult tune() { return find_winners(problem, settings, *this); }
  std::size_t count_runs(int x, Request::Task task = Request::Task::measure) const;

  double now_ms() const override { return now_ms_; }
  std::unique_ptr<Process> start(std::vector<std::string> command) override;
  void poll(std::vector<pollfd>& watched, int timeout_ms) override;

  Problem problem;
  TuneSettings settings;
  std::atomic<bool> cancel = false;
  std::function<Effect(const Run&)> effect = [](const Run& run) { return Effect{usual_ms(run.x)}; };
  std::function<Node(std::size_t worker)> node = [](std::size_t) { return Node{}; };

  /// Where several are selected, these take the place of `node`.
  std::vector<Node> devices;

  std::vector<Run> runs;
  std::vector<std::vector<std::string>> commands;
  std::vector<std::string> notices;
  /// Launchers that were ended while they were still queued.
  std::size_t cancelled_launches = 0;
  /// How long a run has shared its host with another run, and with a build.
  double runs_overlapped_ms = 0;
  double builds_overlapped_ms = 0;

 private:
  friend FakeWorker;

  std::optional<TemporaryFolder> folder_;
  double now_ms_ = 0;
  std::map<int, FakeWorker*> workers_;
};

/// The status of each X that is not `ok`.
std::map<int, Status> failures_of(const TuneResult& result);
int best_x(const TuneResult& result);

}  // namespace ocltune::testing
