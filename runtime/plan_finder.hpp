#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>

#include "ocltune/runtime/bests_file.hpp"
#include "ocltune/runtime/bound_plan.hpp"
#include "ocltune/runtime/problem_choice.hpp"
#include "ocltune/runtime/status_error.hpp"

namespace ocltune {

/// Answers an application's look-ups in one file, and remembers the answers. Thread-safe.
class PlanFinder {
 public:
  explicit PlanFinder(std::vector<ProblemBests> problems) : problems_(std::move(problems)) {}
  PlanFinder(const PlanFinder&) = delete;
  PlanFinder& operator=(const PlanFinder&) = delete;
  ~PlanFinder();

  std::shared_ptr<const BoundPlan> find(std::string_view name, std::string_view source,
                                        cl_device_id device, std::span<const ocltune_size> sizes,
                                        std::string_view pick = {});

 private:
  /// Comparing a source with one seen before is quicker than hashing it.
  struct KnownSource {
    std::string name;
    std::string pick;
    std::shared_ptr<const std::string> text;
    /// No two have had the same.
    std::size_t serial;
    std::shared_ptr<const ChosenProblem> problem;
  };

  const KnownSource& identify(std::string_view name, std::string_view source,
                              std::string_view pick);
  const DeviceInfo& describe(cl_device_id device);

  const std::vector<ProblemBests> problems_;
  std::mutex mutex_;
  std::vector<KnownSource> sources_;
  std::size_t sources_seen_ = 0;
  /// Each is retained, so that no other device can get its address.
  std::unordered_map<cl_device_id, DeviceInfo> devices_;
  std::unordered_map<std::string, std::shared_ptr<const BoundPlan>> plans_;
};

}  // namespace ocltune
