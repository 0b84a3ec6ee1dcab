#pragma once

#include <map>
#include <optional>
#include <string>

#include "ocltune/base/bytes.hpp"
#include "ocltune/device/guarded_buffer.hpp"
#include "ocltune/problem/kernel_description.hpp"
#include "ocltune/runtime/images.hpp"

namespace ocltune {

/// One of a problem file's buffers or images on the device, with the content that a run starts
/// from.
class KernelBuffer {
 public:
  KernelBuffer(Session& session, const BufferSpec& spec, const Scope& scope, std::uint64_t seed);

  static std::vector<std::size_t> extent_of(const BufferSpec& spec, const Scope& scope);

  const BufferSpec& spec() const { return spec_; }
  /// The count; for an image, its lengths with the width last, as NumPy has them.
  const std::vector<std::size_t>& extent() const { return extent_; }
  std::size_t bytes() const { return storage_.bytes(); }
  const cl::Memory& argument() const;
  GuardedBuffer& storage() { return storage_; }

  const std::optional<Bytes>& initial() const { return initial_; }
  void set_initial(std::optional<Bytes> data);
  /// Writes the initial content, or else poison.
  void reset();
  /// Valid until the next read.
  std::string_view read();
  std::string copy();
  bool holds(std::string_view data);
  std::string_view poison_element() const { return storage_.poison_element(); }
  /// Throws Failure (`bad_write`).
  void check_guards() const { storage_.check_guards(); }
  void check_unchanged();

 private:
  void copy_to_image();
  void copy_from_image();

  const BufferSpec& spec_;
  cl::CommandQueue queue_;
  Region region_;
  std::vector<std::size_t> extent_;
  /// For an image, the staging area that fills and checks go through.
  GuardedBuffer storage_;
  DeviceMemory image_memory_;
  /// The C++ bindings read and write an image of any type through this one.
  std::optional<cl::Image2D> image_;
  std::optional<Bytes> initial_;
};

using KernelBuffers = std::map<std::string, KernelBuffer>;

}  // namespace ocltune
