#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "ocltune/layer/driver.hpp"
#include "ocltune/runtime/launch_record.hpp"

namespace ocltune::layer {

/// A buffer, image or sampler that the program has made.
struct Resource {
  ArgumentForm form;
  Extents extents{};
  /// The allocation that holds its bytes. It is null for the program's own memory, in which
  /// `begin` is an address.
  cl_mem root = nullptr;
  std::uintptr_t begin = 0;
  std::size_t bytes = 0;
};

Resource describe_resource(cl_mem memory);
Resource describe_resource(cl_sampler sampler);

/// What the program last gave to clSetKernelArg.
struct KernelArgument {
  Resource resource;
  /// A value, or the handle of a resource. Empty where the program gave only a size.
  std::vector<unsigned char> bytes;

  cl_mem memory() const;
  /// Gives it to another kernel.
  cl_int pass_to(cl_kernel kernel, cl_uint index) const;
};

class LaunchHandler;

/// A kernel object whose launches the layer follows.
class Kernel {
 public:
  Kernel(std::shared_ptr<LaunchHandler> handler, std::size_t argument_count);
  Kernel(const Kernel& other);

  /// `resource` is what the value is a handle of, if anything.
  void set_argument(cl_uint index, std::size_t size, const void* value, const Resource* resource);
  void set_shared_virtual_memory(cl_uint index);
  /// For memory that the kernel reaches other than through its arguments.
  void note_hidden_memory() { has_hidden_memory_ = true; }

  cl_int enqueue(const Enqueue& call) noexcept;

  const std::vector<KernelArgument>& arguments() const { return arguments_; }
  const Layout& layout() const { return layout_; }
  bool has_hidden_memory() const { return has_hidden_memory_; }

 private:
  void update_layout();

  std::shared_ptr<LaunchHandler> handler_;
  std::vector<KernelArgument> arguments_;
  /// Threads may enqueue one kernel at the same time, though only one may set its arguments.
  std::mutex layout_mutex_;
  Layout layout_;
  bool layout_is_current_ = false;
  bool has_hidden_memory_ = false;
};

/// Takes the launches of one kernel function of one built program. Thread-safe.
class LaunchHandler {
 public:
  virtual ~LaunchHandler() = default;
  /// Enqueues the launch, or one with the same effect, exactly once.
  virtual cl_int enqueue(const Kernel& kernel, const Enqueue& call) noexcept = 0;
};

}  // namespace ocltune::layer
