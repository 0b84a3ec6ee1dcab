#include "ocltune/runtime/program_cache.hpp"

#include <algorithm>

#include "ocltune/runtime/status_error.hpp"

namespace ocltune {
namespace {

constexpr std::size_t most_programs = 256;

Owned<cl_program> build(cl_context context, cl_device_id device, const std::string& source,
                        const std::string& options) {
  const char* text = source.c_str();
  Owned<cl_program> program = create_object("clCreateProgramWithSource", clCreateProgramWithSource,
                                            context, 1, &text, nullptr);
  const cl_int code = clBuildProgram(program.get(), 1, &device, options.c_str(), nullptr, nullptr);
  if (code == CL_SUCCESS) return program;
  std::size_t length = 0;
  clGetProgramBuildInfo(program.get(), device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &length);
  std::string log(length, '\0');
  clGetProgramBuildInfo(program.get(), device, CL_PROGRAM_BUILD_LOG, length, log.data(), nullptr);
  throw StatusError(OCLTUNE_BUILD_FAILED, describe_call("clBuildProgram", code) + "\n" + log);
}

}  // namespace

Owned<cl_kernel> ProgramCache::create_kernel(cl_context context, cl_device_id device,
                                             const std::shared_ptr<const std::string>& source,
                                             const std::string& options, const std::string& name) {
  std::unique_lock lock(mutex_);
  const auto found = std::ranges::find_if(entries_, [&](const std::shared_ptr<Entry>& known) {
    return known->context == context && known->device == device && known->options == options &&
           *known->source == *source;
  });
  if (found == entries_.end()) {
    entries_.emplace_front(new Entry{context, device, source, options});
    if (entries_.size() > most_programs) entries_.pop_back();
  } else {
    entries_.splice(entries_.begin(), entries_, found);
  }
  const std::shared_ptr<Entry> entry = entries_.front();
  lock.unlock();

  const std::lock_guard building(entry->mutex);
  if (!entry->program) entry->program = build(context, device, *source, options);
  try {
    return create_object("clCreateKernel", clCreateKernel, entry->program.get(), name.c_str());
  } catch (const OpenClError& error) {
    if (error.code() != CL_INVALID_KERNEL_NAME) throw;
    throw StatusError(OCLTUNE_BUILD_FAILED, "the source has no kernel " + in_quotes(name));
  }
}

}  // namespace ocltune
