#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "ocltune/runtime/opencl_calls.hpp"

namespace ocltune {

/// The programs that an application's plans have needed lately. Thread-safe.
class ProgramCache {
 public:
  /// A kernel object of the caller's own. Throws StatusError with the compiler's log.
  Owned<cl_kernel> create_kernel(cl_context context, cl_device_id device,
                                 const std::shared_ptr<const std::string>& source,
                                 const std::string& options, const std::string& name);

 private:
  struct Entry {
    cl_context context;
    cl_device_id device;
    std::shared_ptr<const std::string> source;
    std::string options;
    /// Held during the build, which so keeps only those waiting who need this program.
    std::mutex mutex;
    Owned<cl_program> program;
  };

  std::mutex mutex_;
  /// The latest used comes first.
  std::list<std::shared_ptr<Entry>> entries_;
};

}  // namespace ocltune
