#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>

#include "ocltune/runtime/launch_list.hpp"
#include "ocltune/runtime/plan_memory.hpp"
#include "ocltune/runtime/program_cache.hpp"

namespace ocltune {

/// How a trial watches a plan. An application's own run has none.
struct RunHooks {
  /// Gives the memory for a buffer that is not passed, and keeps it.
  std::function<cl_mem(const BoundBuffer&)> allocate;
  /// Comes before each launch, and gives the place for its event.
  std::function<cl_event*(cl_kernel)> before_launch;
};

/// The local memory that a kernel takes with its present arguments.
cl_ulong local_bytes_of(cl_kernel kernel, cl_device_id device);

/// A plan with its kernels and memory, ready for calls that pass the same names on one queue.
/// The queue's order keeps one call's use of the memory from the next. One thread at a time.
class PreparedPlan : private RunTarget {
 public:
  /// Enqueues nothing. Throws StatusError if a buffer is missing or a build fails.
  PreparedPlan(std::shared_ptr<const BoundPlan> plan, cl_command_queue queue,
               std::span<const PassedBuffer> passed, ProgramCache& programs, RunHooks hooks = {});
  PreparedPlan(const PreparedPlan&) = delete;
  PreparedPlan& operator=(const PreparedPlan&) = delete;

  bool suits(const BoundPlan& plan, cl_command_queue queue,
             std::span<const PassedBuffer> passed) const;
  std::size_t allocated_bytes() const { return memory_.allocated_bytes(); }

  /// `done` may be null. After an exception, the memory's content is unknown.
  void run(std::span<const PassedBuffer> passed, cl_event* done);

 private:
  struct SetupStep {
    const Step& step;
    /// The application's buffers that it may write. It gets copies of them.
    std::vector<std::string> copied;
    /// Those of them whose copies are dropped afterwards.
    std::vector<std::string> dropped;
  };
  struct Kernel {
    Owned<cl_kernel> handle;
    bool has_run = false;
  };

  std::set<std::string> written_by(const Step& setup_step);
  bool is_rearranged(std::size_t position, const std::string& name) const;
  std::set<std::string> choose_setup();
  void require_makeable(const std::string& name) const;
  void run_setup();

  cl_kernel kernel(const Step& step) override;
  BufferView buffer(const std::string& name) override { return memory_.view(name); }
  cl_command_queue queue() override;
  void enqueue(cl_kernel kernel, const Launch& launch) override;

  std::shared_ptr<const BoundPlan> plan_;
  ProgramCache& programs_;
  RunHooks hooks_;
  Owned<cl_command_queue> queue_;
  cl_context context_;
  cl_device_id device_;
  bool is_out_of_order_;
  std::vector<bool> is_passed_;
  PlanMemory memory_;
  PlanRunner runner_;
  std::map<const Step*, Kernel> kernels_;

  std::vector<SetupStep> setup_;
  bool repeats_setup_ = false;
  /// The library's buffers, by whether a run or the setup changes them.
  std::vector<std::string> filled_once_;
  std::vector<std::string> filled_each_time_;
  /// Set where the launches are few and the same in each run, so that no call evaluates them.
  std::optional<UnrolledSteps> unrolled_;
  bool ends_with_launch_ = false;
  bool has_run_ = false;
  /// Takes the event of the next launch.
  cl_event* launch_event_ = nullptr;
};

}  // namespace ocltune
