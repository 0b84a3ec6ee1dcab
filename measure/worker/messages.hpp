#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ocltune/device/measurement.hpp"
#include "ocltune/measure/worker/shipped_files.hpp"
#include "ocltune/measure/worker/workload.hpp"
#include "ocltune/problem/output.hpp"
#include "ocltune/problem/problem.hpp"
#include "ocltune/problem/trial.hpp"
#include "ocltune/runtime/device_info.hpp"

namespace ocltune {

/// The coordinator's first message.
struct Setup {
  Problem problem;
  /// As --device takes it.
  std::string device;
  /// Set for a worker under Oclgrind: what expressions see in place of the simulated device.
  std::optional<Scope> device_properties;
  /// For a relay to unpack.
  std::vector<ShippedFile> shipped_files;
};

/// Follows Setup. At each one, a relay starts a new worker in place of the last.
struct Start {
  /// Where several devices may be selected: which to take, counting round and round.
  std::optional<std::size_t> device_turn;
};

/// The worker's answer to those two.
struct Hello {
  std::string version;
  DeviceInfo device;
  std::string error;
  std::string card;
  std::size_t device_index = 0;
  std::size_t devices_selected = 0;
  bool drives_display = false;
};

/// A relay's first message, sent before it has had any. Keep it as it is, and in its place in
/// Message, so that any two versions can tell that they differ.
struct Arrival {
  std::string version;
  std::string host;
  std::string node;
};

/// For a relay, which stops or continues its worker.
struct Pause {
  bool paused = false;
};

/// A relay's sign of life.
struct Heartbeat {
  /// How many Start and Pause messages it has carried out.
  std::size_t orders_done = 0;
  /// Set when its worker has died.
  std::optional<std::string> end_report;
};

/// The outputs of a slow reference, which one worker computes for all. It sends them at once, and
/// each other worker gets them ahead of its next Go.
struct ReferenceResults {
  /// A hash of the sizes, the default and the inputs.
  std::string key;
  double run_ms = 0;
  NamedBytes outputs;
  /// For each output, the scalar that it holds where nothing was written.
  NamedBytes poison;
};

struct Request {
  enum class Task {
    /// Checks and times one configuration. One that takes the lead is verified at the check sizes.
    measure,
    /// Checks one on new inputs, and at every check size.
    verify,
    /// Times several in interleaved rounds.
    race,
    /// Simulates one. Only a worker that runs under Oclgrind takes it.
    sanitize,
    /// Checks and times one, and gives its logs and outputs.
    inspect,
    /// Times one in turns with its transfers and the host's baseline.
    compare,
    /// Checks one again and again, with varied poison, for up to `time_limit_ms`.
    repeat,
    /// Checks one at `sizes`, which are derived. If the reference fails there, they are skipped.
    try_sizes,
  };
  Task task = Task::measure;
  std::vector<Config> configs;
  Config default_config;
  std::uint64_t seed = 0;
  /// Nothing else runs until this has been answered.
  bool goes_first = false;
  bool may_cut_short = false;
  double time_limit_ms = 0;
  Scope sizes;
  /// Where `inspect` saves the outputs, if anywhere.
  std::string output_folder;
  /// A race has at least and at most these rounds, whatever `time_limit_ms` says.
  std::size_t fewest_rounds = 6;
  std::size_t most_rounds = 200;
  /// False where the rounds must not depend on the times, as those of an interval must not.
  bool drops_losers = true;
  /// As in Go. The pool fills it in.
  std::optional<double> best_score;
  /// If set, no run may take longer, not even the reference's.
  std::optional<double> run_limit_ms;
  /// In a sweep, these stand for the problem's sizes and check sizes. The pool fills them in.
  Scope shape;
  std::vector<Scope> shape_check_sizes;
  /// For `measure`: the configuration and those that are to follow it, which may share a program.
  /// Where this is empty, it is built alone.
  std::vector<Config> batch;
};

/// The worker asks to begin a stage, and waits for Go.
struct StageNotice {
  Stage stage = Stage::build;
  /// It needs the device to itself.
  bool exclusive = false;
  /// It is making inputs or reference outputs, so the candidate is not to blame.
  bool in_reference = false;
  /// Which of the request's configurations it is working on.
  std::size_t subject = 0;
  std::optional<Scope> check_sizes;
  /// Without a device there are no turns to take, and no Go follows.
  bool waits = true;
  /// Set while it computes these ReferenceResults. No Go comes while another worker does.
  std::string reference_key;
  /// The program holds other configurations too, so a failure proves nothing.
  bool in_batch = false;
};

struct Go {
  /// Of the best verified configuration so far.
  std::optional<double> best_score;
};

struct Reply {
  /// For a race, `ok` or the failure of one finalist.
  Trial trial;
  /// A mistake in the problem.
  std::string error;
  /// The trial's failure is a Mismatch.
  bool mismatch = false;
  /// The error or failure came while making the inputs or the reference's outputs.
  bool in_reference = false;
  /// The worker can no longer be trusted.
  bool spoiled = false;

  std::vector<Scope> checked_sizes;
  std::vector<SkippedCheck> skipped_checks;
  /// For each configuration, a measurement for each round that it took part in.
  std::vector<std::vector<Measurement>> rounds;

  /// Why Oclgrind could not check it, and what it found in the reference too.
  std::string not_sanitized;
  std::vector<std::string> shared_findings;

  std::string build_log;
  Deviation deviation;
  std::vector<double> overhead_ms;
  std::vector<double> host_ms;

  /// Derived sizes at which it was wrong, though it may win.
  std::vector<Scope> failed_sizes;
  ReferenceFacts reference;
};

using Message = std::variant<Setup, Hello, Request, StageNotice, Go, Reply, Arrival, Start, Pause,
                             Heartbeat, FunctionCall, FunctionResult, ReferenceResults>;

/// Large data travel as the location of shared memory. After this, they travel in the message.
Message for_another_host(Message message);

/// A frame: a marker, a length and the message.
std::string encode_message(const Message& message);

/// Blocks until the whole frame is written. False if the stream is broken.
bool write_message(int stream, const Message& message);

/// Removes the first whole frame from `received`, and whatever precedes it, such as a launcher's
/// greeting. Throws std::exception for a damaged frame.
std::optional<Message> take_message(std::string& received);

}  // namespace ocltune
