#pragma once

#include <functional>
#include <map>
#include <string>

#include "ocltune/runtime/passed_buffers.hpp"
#include "ocltune/runtime/plan_runner.hpp"

namespace ocltune {

/// The memory behind each name while a plan runs in an application: what the application passes,
/// or else the library's own.
class PlanMemory {
 public:
  /// `plan` outlives it. `next_queue` is as RunTarget::queue().
  PlanMemory(const BoundPlan& plan, cl_context context,
             std::function<cl_command_queue()> next_queue);

  /// Takes the buffers of one call.
  void bind(std::span<const PassedBuffer> passed);
  bool is_passed(const std::string& name) const { return at(name).passed.memory != nullptr; }
  const PlanBuffer& spec(const std::string& name) const { return at(name).bound.spec; }
  BufferView view(const std::string& name) const;
  std::size_t allocated_bytes() const { return allocated_bytes_; }

  /// Makes one that is not passed, or takes it from `provide` if that is set.
  void allocate(const std::string& name, const std::function<cl_mem(const BoundBuffer&)>& provide);
  /// Gives one that is not passed its first content, if it has any.
  void fill(const std::string& name, bool is_needed_again);
  /// The name of a passed buffer refers to a copy, until use_original() or the next bind().
  void use_copy(const std::string& name);
  void use_original(const std::string& name);
  /// Moves the content that swaps have left elsewhere back under its name.
  void undo_swaps(const BufferNames& names, bool only_outputs);

 private:
  struct Slot {
    const BoundBuffer& bound;
    PassedBuffer passed;
    cl_mem memory = nullptr;
    DeviceMemory own;
    /// Holds the content while two buffers exchange theirs.
    DeviceMemory spare;
    Owned<cl_mem> first_content;

    std::size_t bytes() const { return passed.memory != nullptr ? passed.bytes : bound.bytes; }
  };

  const Slot& at(const std::string& name) const { return slots_[positions_.at(name)]; }
  Slot& at(const std::string& name) { return slots_[positions_.at(name)]; }
  cl_mem made(DeviceMemory& memory, const Slot& like);
  void copy(cl_mem from, const Slot& source, cl_mem to, const Slot& destination);

  const BoundPlan& plan_;
  cl_context context_;
  std::function<cl_command_queue()> next_queue_;
  std::vector<Slot> slots_;
  std::map<std::string, std::size_t> positions_;
  std::size_t allocated_bytes_ = 0;
};

}  // namespace ocltune
