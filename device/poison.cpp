#include "ocltune/device/poison.hpp"

#include <utility>

#include "ocltune/device/guarded_buffer.hpp"

namespace ocltune {

void LocalMemoryPoison::enqueue_before(const cl::Kernel& next, std::size_t turn) {
  const cl::CommandQueue& queue = session_.queue();
  const std::size_t used =
      next.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(queue.getInfo<CL_QUEUE_DEVICE>());
  if (used == 0) return;
  const DeviceInfo& device = session_.info();
  const cl::Kernel kernel = session_.kernel(local_poison_source, "", local_poison_kernel);
  // A CPU driver compiles at the first launch, which must not count against the candidate's run.
  const bool may_compile = !std::exchange(has_run_, true) && device.is_cpu();
  if (may_compile) session_.announce(Stage::build);
  throw_cl_error("clEnqueueNDRangeKernel",
                 enqueue_local_poison(queue(), kernel(), device, used, turn));
  if (may_compile) queue.finish();
  session_.announce(Stage::run);
}

}  // namespace ocltune
