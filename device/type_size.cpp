#include "ocltune/device/type_size.hpp"

#include "ocltune/device/failure.hpp"

namespace ocltune {

std::size_t type_size(Session& session, const std::string& source, const std::string& options,
                      const std::string& type_name) {
  const std::string probe =
      "\nkernel void ocltune_size(global uint* size) { *size = sizeof(" + type_name + "); }\n";
  cl::Kernel kernel;
  try {
    kernel = session.kernel(source + probe, options, "ocltune_size");
  } catch (const Failure&) {
    return 0;
  }
  cl_uint bytes = 0;
  const cl::Buffer answer(session.context(), CL_MEM_WRITE_ONLY, sizeof bytes);
  kernel.setArg(0, answer);
  session.queue().enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1);
  session.queue().enqueueReadBuffer(answer, CL_TRUE, 0, sizeof bytes, &bytes);
  return bytes;
}

}  // namespace ocltune
