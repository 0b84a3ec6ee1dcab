#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>

#include "ocltune/runtime/checks/compared_output.hpp"
#include "ocltune/runtime/checks/guarded_memory.hpp"
#include "ocltune/runtime/prepared_plan.hpp"

namespace ocltune {

/// What each buffer that the application passes starts a run with, by name. Unset for poison.
using Contents = std::map<std::string, std::optional<std::string>>;

/// Waits for all that is in the application's queue, and reads its buffers. One that the tuner
/// would poison is left unread.
Contents read_contents(const BoundPlan& plan, cl_command_queue queue,
                       std::span<const PassedBuffer> passed);

/// The problem's own data for the same buffers. Unset if a file, a command or the setup gives any.
std::optional<Contents> sample_contents(const BoundPlan& plan, const Contents& like,
                                        std::uint64_t seed);

/// Runs a plan as ocltune_enqueue does, but on guarded memory of its own.
class CopyRun {
 public:
  /// `queue` has profiling, and is in order. Throws Error, here and in each call.
  CopyRun(const std::shared_ptr<const BoundPlan>& plan, cl_command_queue queue,
          const Contents& contents, ProgramCache& programs);
  ~CopyRun();

  const Scope& scope() const { return plan_->scope(); }
  /// `contents` has the same names as before, and stays in place until the next call.
  void load(const Contents& contents);
  /// The time of its launches. It starts afresh, with that turn's poison.
  double run_ms(std::size_t poison_turn = 0);
  RunOutputs outputs();
  /// Says which guard zone or input has changed, if any has.
  std::optional<std::string> stray_write();

 private:
  struct Copy {
    const BoundBuffer& bound;
    /// For an image, the place where its content is staged.
    GuardedMemory guarded;
    DeviceMemory image;
  };

  cl_mem add_copy(const BoundBuffer& buffer);
  void reset(Copy& copy);
  void fetch_image(Copy& copy);
  cl_event* before_launch(cl_kernel kernel);

  std::shared_ptr<const BoundPlan> plan_;
  cl_command_queue queue_;
  ProgramCache& programs_;
  const Contents* contents_ = nullptr;
  std::map<std::string, Copy> copies_;
  std::vector<PassedBuffer> passed_;
  std::optional<PreparedPlan> prepared_;
  Owned<cl_kernel> local_poison_;
  std::size_t poison_turn_ = 0;
  /// Those of the launches of one run.
  std::deque<cl_event> events_;
};

}  // namespace ocltune
