#include "ocltune/device/type_size.hpp"

#include <fmt/format.h>

#include <vector>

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

std::optional<ElementType> underlying_type(Session& session, const std::string& source,
                                           const std::string& options,
                                           const std::string& type_name) {
  // The answer comes back as a required work-group size, which needs no launch.
  std::vector<ElementType> types;
  std::string position = "1";
  for (int index = 0; index <= static_cast<int>(Scalar::f64); ++index) {
    const auto scalar = static_cast<Scalar>(index);
    if ((scalar == Scalar::f16 && !session.info().has_extension("cl_khr_fp16")) ||
        (scalar == Scalar::f64 && !session.info().has_extension("cl_khr_fp64"))) {
      continue;
    }
    for (const std::size_t lanes : {1, 2, 3, 4, 8, 16}) {
      types.push_back({scalar, lanes});
      position += fmt::format(" + {} * __builtin_types_compatible_p({}, {})", types.size(),
                              type_name, types.back().name());
    }
  }
  const std::string probe = fmt::format(
      "\n#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n"
      "kernel __attribute__((reqd_work_group_size({}, 1, 1))) void ocltune_type() {{}}\n",
      position);
  try {
    const std::size_t found = session.kernel(source + probe, options, "ocltune_type")
                                  .getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(
                                      session.queue().getInfo<CL_QUEUE_DEVICE>())[0];
    if (found < 2 || found - 2 >= types.size()) return std::nullopt;
    return types[found - 2];
  } catch (const Failure&) {
    return std::nullopt;
  }
}

}  // namespace ocltune
