#pragma once

#include <memory>
#include <string>

#include "ocltune/layer/kernel.hpp"
#include "ocltune/layer/program_source.hpp"

namespace ocltune::layer {

/// What a program object was made of.
struct Build {
  /// With an obstacle, where it is unknown.
  ProgramSource source;
  /// Of the source; of the binary, for a program that was made from one. Empty if it is neither.
  std::string hash;
  bool is_binary = false;
};

/// What the layer does with a program's launches: records them, or applies winners. Thread-safe.
class Mode {
 public:
  virtual ~Mode() = default;
  /// Null for a kernel whose launches need not be followed. The handler lives as long as the
  /// application holds the program object or one of its kernels.
  virtual std::shared_ptr<LaunchHandler> handler_for(const Build& build,
                                                     const std::string& kernel) = 0;
  /// The program has asked for a binary, which it may build from later.
  virtual void note_binary(const Build& build, const std::string& binary_hash) = 0;
  /// The program has waited for commands, so launches may have ended.
  virtual void note_wait() {}
};

}  // namespace ocltune::layer
