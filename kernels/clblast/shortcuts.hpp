#pragma once

#include "ocltune/kernels/clblast/call.hpp"
#include "ocltune/space/value.hpp"

namespace ocltune::blas {

/// While one lives in a worker, CLBlast's calls from this thread skip compiling that a candidate
/// does not need. In any other process it does nothing.
///
/// - CLBlast asks for each program's binary, for which PoCL compiles every kernel in it. It gets a
///   single byte, which would break a second context; a worker has only one.
/// - The kernels that copy and transpose all come from the first program that used them with
///   the same parameters.
class CompileShortcuts {
 public:
  explicit CompileShortcuts(Function function);
  CompileShortcuts(const CompileShortcuts&) = delete;
  CompileShortcuts& operator=(const CompileShortcuts&) = delete;
  ~CompileShortcuts();
};

/// The parameters of those kernels that are in force.
void set_copy_parameters(Config parameters);

}  // namespace ocltune::blas
