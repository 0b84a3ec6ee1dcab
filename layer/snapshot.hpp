#pragma once

#include <span>
#include <string>
#include <vector>

#include "ocltune/layer/kernel.hpp"

namespace ocltune::layer {

/// The bytes of an argument's memory, as a snapshot holds them: an image has no padding.
std::size_t content_bytes(const KernelArgument& argument);

/// Negative for a command that failed.
cl_int status_of(cl_event event);

/// A copy of all the memory that a kernel's arguments refer to. The reads never block, since a
/// launch may wait for something that the program does only later. It must outlive them.
class Snapshot {
 public:
  /// Enqueues the reads. They wait for `wait_list`.
  void take(cl_command_queue queue, const Kernel& kernel, std::span<const cl_event> wait_list);

  bool has_ended() const;
  bool has_succeeded() const;
  std::vector<cl_event> events() const;
  /// For the first argument of each region, its bytes.
  const std::vector<std::string>& regions() const { return regions_; }

 private:
  void read(cl_command_queue queue, const KernelArgument& argument, char* to,
            std::span<const cl_event> wait_list);
  template <typename Command>
  void enqueue(std::span<const cl_event> wait_list, Command command);

  std::vector<std::string> regions_;
  std::vector<Owned<cl_event>> events_;
  bool was_refused_ = false;
};

}  // namespace ocltune::layer
