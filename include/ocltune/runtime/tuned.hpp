#pragma once

#include <initializer_list>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "ocltune/ocltune.h"

namespace ocltune {

/// A failure of the C interface, as an exception.
class LookUpError : public std::runtime_error {
 public:
  LookUpError(ocltune_status status, const std::string& message)
      : runtime_error(message), status_(status) {}
  ocltune_status status() const { return status_; }

  static void check(ocltune_status status) {
    if (status != OCLTUNE_OK) throw LookUpError(status, ocltune_last_error());
  }

 private:
  ocltune_status status_;
};

/// As ocltune_tuning.
struct TuningState {
  bool finished = false;
  std::size_t tried = 0;
  double speedup = 1;
  std::string config;
  std::string description;
};

/// What to build and launch. It may outlive the TunedBests that gave it.
class TunedPlan {
 public:
  explicit TunedPlan(const ocltune_plan* plan) : plan_(plan, ocltune_release_plan) {}

  /// As ocltune_enqueue.
  void enqueue(cl_command_queue queue, std::span<const ocltune_buffer> buffers,
               cl_event* done = nullptr) const {
    LookUpError::check(ocltune_enqueue(plan_.get(), queue, buffers.data(), buffers.size(), done));
  }
  void enqueue(cl_command_queue queue, std::initializer_list<ocltune_buffer> buffers,
               cl_event* done = nullptr) const {
    enqueue(queue, std::span(buffers.begin(), buffers.size()), done);
  }

  TuningState tuning() const {
    ocltune_tuning state{};
    LookUpError::check(ocltune_get_tuning(plan_.get(), &state));
    return {state.finished != 0, state.tried, state.speedup, state.config, state.description};
  }

  const ocltune_plan* get() const { return plan_.get(); }
  ocltune_match match() const { return plan_->match; }
  const char* description() const { return plan_->description; }
  const char* build_options() const { return plan_->build_options; }
  /// Null, or why launches() cannot give the verified result.
  const char* needs_enqueue() const { return plan_->needs_enqueue; }
  std::span<const ocltune_launch> launches() const {
    return {plan_->launches, plan_->launch_count};
  }
  std::span<const ocltune_scratch> scratch() const {
    return {plan_->scratch, plan_->scratch_count};
  }
  /// A parameter or a define.
  const ocltune_value& value(const std::string& name) const {
    if (const ocltune_value* found = ocltune_find_value(plan_.get(), name.c_str())) return *found;
    throw LookUpError(OCLTUNE_BAD_ARGUMENT, "the plan has no parameter or define '" + name + "'");
  }

 private:
  std::unique_ptr<const ocltune_plan, void (*)(const ocltune_plan*)> plan_;
};

/// A file that `ocltune export` wrote. Threads may share one.
class TunedBests {
 public:
  static TunedBests from_file(const std::string& path) {
    ocltune_bests* bests = nullptr;
    LookUpError::check(ocltune_open_file(path.c_str(), &bests));
    return TunedBests(bests);
  }
  static TunedBests from_text(std::string_view text) {
    ocltune_bests* bests = nullptr;
    LookUpError::check(ocltune_open_text(text.data(), text.size(), &bests));
    return TunedBests(bests);
  }

  /// As ocltune_enable_tuning. An empty name stands for the user's cache folder.
  void enable_tuning(const std::string& cache_folder = "") {
    LookUpError::check(
        ocltune_enable_tuning(bests_.get(), cache_folder.empty() ? nullptr : cache_folder.c_str()));
  }

  /// `pick` is as for ocltune_pick.
  TunedPlan look_up(const std::string& problem, const std::string& source, cl_device_id device,
                    const std::vector<ocltune_size>& sizes, const std::string& pick = "") const {
    const ocltune_plan* plan = nullptr;
    LookUpError::check(ocltune_pick(bests_.get(), problem.c_str(), source.c_str(), device,
                                    sizes.data(), sizes.size(), pick.c_str(), &plan));
    return TunedPlan(plan);
  }

 private:
  explicit TunedBests(ocltune_bests* bests) : bests_(bests, ocltune_close) {}

  std::unique_ptr<ocltune_bests, void (*)(ocltune_bests*)> bests_;
};

}  // namespace ocltune
