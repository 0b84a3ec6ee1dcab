#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ocltune/device/session.hpp"
#include "ocltune/runtime/element_type.hpp"

namespace ocltune {

/// A device buffer between two guard zones, which show a write past either end.
/// Under Oclgrind it has none, as they would hide stray reads.
class GuardedBuffer {
 public:
  /// `seed` varies the poison. Throws Error if the device cannot hold `bytes`.
  GuardedBuffer(Session& session, std::string name, Scalar scalar, std::size_t bytes,
                std::uint64_t seed);

  /// What to pass to a kernel.
  const cl::Buffer& memory() const { return memory_; }
  std::size_t bytes() const { return bytes_; }

  void write(std::string_view data);
  /// Valid until the next read.
  std::string_view read();
  /// Chooses the kind of poison, of those in poison.hpp, for the calls of poison() that follow.
  void choose_poison(std::size_t turn);
  /// Fills the guard zones anew, so that a stray read finds another kind of poison.
  void vary_guards(std::size_t turn);
  void write_guards();
  /// Fills the buffer with poison_element().
  void poison();
  const std::string& poison_element() const { return poison_; }

  /// Throws Failure (`bad_write`) if a guard zone has changed.
  void check_guards() const;
  bool holds(std::string_view data) const;
  /// Throws Failure (`bad_write`) unless the buffer still holds `data`.
  void check_unchanged(std::string_view data) const;

 private:
  cl::CommandQueue queue_;
  std::string name_;
  Scalar scalar_;
  std::uint64_t seed_;
  std::size_t poison_turn_ = 0;
  std::size_t guard_turn_ = 0;
  std::size_t bytes_;
  std::size_t guard_bytes_;
  std::string poison_;
  std::string guard_;
  cl::Buffer whole_;
  cl::Buffer memory_;
  std::string host_copy_;
};

}  // namespace ocltune
